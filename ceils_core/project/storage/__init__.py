"""Projects on disk: a manifest in JSON and the parts that it names. Nothing is pickled.

`schema` defines the format. `serialization` converts a project to and from it, with `tables` and
`trained` for the parts. They are kept in a .ceils file (`archive`) or a folder (`workspace`).
Links and studies keep a `snapshot`.
"""
