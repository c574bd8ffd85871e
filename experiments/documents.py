"""The YAML files of this folder and their schemas."""

from pathlib import Path
from typing import Any

import jsonschema
import yaml

FOLDER = Path(__file__).parent


def read(name: str) -> Any:
    return yaml.safe_load((FOLDER / f"{name}.yaml").read_text(encoding="utf-8"))


def check(document: Any, schema: str, name: str) -> None:
    """Raises an error that names the file and the place where it breaks the schema."""
    try:
        jsonschema.validate(document, read(f"schemas/{schema}"))
    except jsonschema.ValidationError as error:
        raise ValueError(f"experiments/{name}.yaml, at {error.json_path}: {error.message}") from None
