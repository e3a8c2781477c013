"""Read and write Markdown: blocks, fences, front matter, inline text, wrapping and escapes."""
