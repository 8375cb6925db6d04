"""The .ceils file: a zip archive of a project's manifest and parts."""

import io
import zipfile

from ceils_core.errors import InputError
from ceils_core.project.project import Project
from ceils_core.project.storage.serialization import (
    MANIFEST,
    deserialize,
    read_manifest,
    reporting_damage,
    serialize,
)
from ceils_core.table.io.limits import check_unpacked_size

SUFFIX = ".ceils"
MAX_MANIFEST = 20 * 2**20
MAX_FILE = 600 * 2**20  # Two tables and a model, each within its own limit.


def to_archive(project: Project) -> bytes:
    manifest, parts = serialize(project)
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(MANIFEST, manifest.model_dump_json(indent=1))
        for name, make in parts.items():
            packed_already = name.endswith(".parquet")
            archive.writestr(name, make(), zipfile.ZIP_STORED if packed_already else None)
    return file.getvalue()


def from_archive(content: bytes, name: str) -> Project:
    with reporting_damage(name), zipfile.ZipFile(io.BytesIO(content)) as archive:
        check_unpacked_size(archive, "It")
        if any(
            x.filename.endswith(".json") and x.file_size > MAX_MANIFEST for x in archive.filelist
        ):
            raise InputError(f"Its settings unpack to over {MAX_MANIFEST // 2**20} MB.")

        def read(part: str) -> bytes:
            with archive.open(part) as member:  # Never past the size that was checked.
                return member.read(archive.getinfo(part).file_size + 1)

        return deserialize(read_manifest(read(MANIFEST)), read)
