"""A run's configuration: its tables, and reading them from TOML."""

from lsfe.config.loading import load_config, load_worlds
from lsfe.config.tables import Config

__all__ = ["Config", "load_config", "load_worlds"]
