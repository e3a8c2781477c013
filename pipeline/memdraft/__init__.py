"""Turn coding agents' notes into reviewed edits to a Markdown canon. The commands are the public interface."""
