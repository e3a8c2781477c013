"""Text and files: decoding, front matter, Markdown blocks, inline markup, patches and safe writes."""
