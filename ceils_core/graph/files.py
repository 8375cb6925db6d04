"""Reading a graph in any of the formats, which is told from the text itself."""

import re
import warnings

import networkx as nx

from ceils_core.errors import InputError, listing
from ceils_core.graph.dag import check_acyclic
from ceils_core.graph.formats import dagitty, dot, edge_list, gml, tetrad
from ceils_core.graph.formats.quoting import GAP
from ceils_core.graph.latent import without_latent
from ceils_core.graph.parsed import NO_HIDDEN_CAUSE, ParsedGraph
from ceils_core.table.io.text import NOT_TEXT, open_text, read_bytes, source_name
from ceils_core.types import Source

MAX_BYTES = 2**20
OPENING_COMMENTS = re.compile(GAP, re.DOTALL)
# Each written format's file ending and writer.
WRITERS = {
    "DAGitty": ("dagitty.txt", dagitty.write),
    "DOT": ("dot", dot.write),
    "GML": ("gml", gml.write),
    "Edge list": ("csv", edge_list.write),
}


def read_graph(source: Source) -> nx.DiGraph:
    r"""Read a causal graph from DAGitty text, DOT, GML, Tetrad text or an edge list.

    The format is told from the file's content, not from its name.

    Parameters
    ----------
    source : str, path-like or file object
        A path, or a file that is open for reading. It may hold up to 1 MB, 500 nodes and
        20,000 edges.

    Returns
    -------
    networkx.DiGraph
        An acyclic graph with an edge from each cause to its effect, ready for `fit`. A node
        that the file gives a position has it as the attribute ``pos``, with y pointing down.

    Raises
    ------
    InputError
        If the file can't be read or is past a limit, or if the graph has a cycle or an edge
        with no single direction, such as ``a <-> b``. The message names the cause.

    Warns
    -----
    UserWarning
        If the file marks a node as unobserved. The node is left out, its causes take over its
        effects, and the warning names any nodes that it confounds.

    See Also
    --------
    read_table : Read the table whose columns the nodes name.

    Examples
    --------
    >>> import ceils_core as ceils
    >>> from io import BytesIO
    >>> graph = ceils.read_graph(BytesIO(b'dag { age -> income -> "loan amount" }'))
    >>> list(graph.edges)
    [('age', 'income'), ('income', 'loan amount')]

    In an edge list, a name that stands alone is a node with no edges.

    >>> graph = ceils.read_graph(BytesIO(b"cause,effect\nage,income\nregion\n"))
    >>> list(graph.nodes)
    ['age', 'income', 'region']
    """
    parsed = parse_graph_file(source)
    if parsed.unoriented:
        raise InputError(
            f"{source_name(source)} has edges with no single direction: "
            f"{listing(parsed.unoriented)}. {NO_HIDDEN_CAUSE} Give each a direction, or remove it."
        )
    for caution in parsed.cautions:
        warnings.warn(caution, stacklevel=2)
    return parsed.graph


def parse_graph_file(source: Source) -> ParsedGraph:
    name = source_name(source)
    text = open_text(read_bytes(source, MAX_BYTES), name).read()
    if "\0" in text:
        raise InputError(NOT_TEXT.format(name))
    if not text.strip():
        raise InputError(f"{name} is empty.")
    return parse_graph_text(text, name)


def parse_graph_text(text: str, name: str) -> ParsedGraph:
    comments = OPENING_COMMENTS.match(text)
    start = comments.end() if comments else 0
    formats = (dagitty, dot, gml, tetrad, edge_list)
    parse = next(known.parse for known in formats if known.SIGNATURE.match(text, start))
    # Blanking the comments keeps the line numbers in messages right.
    body = text if parse is edge_list.parse else "\n" * text.count("\n", 0, start) + text[start:]
    try:
        parsed: ParsedGraph = parse(body)
    except InputError as error:
        raise InputError(f"Can't read {name}: {str(error).removesuffix('.')}.") from error
    check_acyclic(parsed.graph)
    if parsed.latent:
        parsed.graph, parsed.cautions = without_latent(parsed.graph, parsed.latent)
    if not parsed.graph:
        raise InputError(f"Can't read {name}: it has no {'observed ' * bool(parsed.latent)}nodes.")
    return parsed
