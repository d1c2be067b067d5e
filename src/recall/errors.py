"""One family of errors. Each message names the cause and the remedy."""


class RecallError(Exception):
    """The work failed."""


class UsageError(RecallError):
    """An argument cannot be used."""


class ConfigError(UsageError):
    """The corpus cannot be found, or its configuration is wrong."""


class NoCorpusError(ConfigError):
    """Nothing names a corpus, and the user has no config."""


class NotFoundError(RecallError):
    """No note of the corpus goes by that name."""


class ModelError(RecallError):
    """A model cannot be fetched, loaded or reached."""


class ReplyError(ModelError):
    """A language model replied, but not in the form that was asked for."""


class DownloadTooLargeError(ModelError):
    """A model would take longer to fetch than the caller can wait."""


class RefusedError(ModelError):
    """A service would not take that request, for its size or its content. It may take another."""


class StoreError(RecallError):
    """The index cannot be used."""


class DamagedIndexError(StoreError):
    """The index is ours, but its contents are broken."""


class UnwritableIndexError(StoreError):
    """The index cannot be written: no permission, or no space."""


class UnusableFileError(RecallError):
    """A file is no note: it is binary, too large, or not a regular file."""
