"""Bounds on input, far above real use.

Past one, recall refuses quickly instead of running out of time or memory.
"""

FILE_BYTES = 32 * 1024 * 1024  # also of a Word file unpacked, and of the text of a PDF
PDF_PAGES = 2000
FRONTMATTER_CHARS = 256 * 1024
FRONTMATTER_VALUES = 20_000  # counted with aliases expanded
NESTING = 64
QUERY_CHARS = 10_000
NAME_CHARS = 300
TOP = 10_000
GRAPH_DEPTH = 4
SNIPPET_CHARS = 500
SEARCH_DOWNLOAD_BYTES = 100_000_000
CONTEXT_TOKENS = 100_000
CHARACTERS_PER_TOKEN = 4
REMEMBERED_CHARS = 100_000
TRANSCRIPT_LINE_BYTES = 16 * 1024 * 1024
SESSION_NOTE_BYTES = 4 * 1024 * 1024  # a longer conversation goes on in a further note
REGEX_SECONDS = 3
REPLACES_LISTED = 10
WORDINGS = 10  # of one question, beside itself
DISTILL_TOKENS = 200_000  # for one run by default, and for one day with `distill: auto`
REPLY_CHARS = 200_000  # from a language model
RESPONSE_BYTES = 64_000_000  # from a model service
EXPORT_DEPTH = 500  # levels of nesting in an export's JSON
