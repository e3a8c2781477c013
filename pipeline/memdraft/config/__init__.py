"""Load the optional configuration. `options` declares the settings, `load` reads them and `validate` checks them."""

from memdraft.config.load import CONFIG_FILES, load_config
from memdraft.config.options import Config

__all__ = ["CONFIG_FILES", "Config", "load_config"]
