"""The MCP server."""

from pydantic import BaseModel

# The SDK declares hundreds of models, of which a server uses a few. Building each at its first
# use lets the server answer before an agent starts its first turn without it.
BaseModel.model_config["defer_build"] = True
