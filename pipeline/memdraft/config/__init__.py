"""The optional configuration: `options` declares it, and `load` finds and checks it."""

from memdraft.config.load import CONFIG_FILES, load_config
from memdraft.config.options import Config

__all__ = ["CONFIG_FILES", "Config", "load_config"]
