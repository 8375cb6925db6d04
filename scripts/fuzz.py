"""Read damaged tables and graphs: `python -m scripts.fuzz --seconds 120 --seed 0`.

A reader may accept a file or raise `InputError`. Anything else is printed, and the exit code is 1.
A case depends only on its number, so `--seed N --cases 1` repeats case N.
"""

import argparse
import faulthandler
import functools
import io
import itertools
import random
import re
import time
import traceback
import zipfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import networkx as nx
import pandas as pd

from ceils_core import InputError, read_graph, read_table
from ceils_core.graph.files import WRITERS
from ceils_core.table.io.write import to_excel

Reader = Callable[[io.BytesIO], object]
TOKENS = [
    *(bytes([byte]) for byte in b"\0\t\n\r \"'#%(),-.;<=>[\\]{|}\x81\xff"),
    *b"-> <- -- NA 1,200 1.200 Total sep=; true 2024-02-30 9999-12-31 pos label id /* //".split(),
    *(text.encode() for text in ["\ufeff", "\u00a0", "−", "€", "٣", "²", "\u2028", "😀"]),
]
NUMBERS = [*b"0 -1 1e999 nan 0.5 65536 4294967295".split(), b"9" * 30, b"9" * 5000]
TETRAD = "Graph Nodes:\nage;income;debt\n\nGraph Edges:\n1. age --> income\n2. income --> debt\n"
ARFF = (
    "% Loans\n@relation r\n@attribute 'net pay' real\n@attribute grade {a,'b c'}\n"
    "@attribute since date\n@data\n1200.5,'b c',2024-01-30\n?,a,?\n{0 3, 2 ?}\n"
)
WRITTEN_ELSEWHERE = Path(__file__).parents[1] / "tests/core/table/io/files"
FILES = ("loans.xls", "loans.xlsb", "loans.ods", "people.sav", "people.zsav")
OPTIONS = {"header": [0, 1, 2, 5], "decimal": ".,", "separator": ",; \t§", "encoding": ["utf-16"]}
HANG_SECONDS = 60


def as_stata(table: pd.DataFrame, version: int) -> bytes:
    table.to_stata(file := io.BytesIO(), version=version, time_stamp=table["since"][0])
    return file.getvalue()


@functools.cache
def originals() -> dict[str, tuple[Reader, bytes]]:
    table = pd.DataFrame(
        {
            "name": ["Anna", "José", 'Li, "Lee"', None, "two\nlines", "Anna"],
            "age": [31, 40, 25, 58, 33, 47],
            "income": [1200.5, None, 0.1, -3.0, 1e21, 52000.0],
            "owns": [True, False] * 3,
            "since": pd.date_range("2024-01-30", periods=6),
            "grade": pd.Categorical(list("abcabc"), ordered=True),
        }
    )
    local = table.to_csv(index=False, sep=";", decimal=",", lineterminator="\r\n")
    tables = {
        "CSV": table.to_csv(index=False).encode(),
        "CSV report": f"sep=;\nLoans\n\n{local}Total;234;;;;\n".encode("cp1252"),
        "TSV": table.to_csv(sep="\t").encode("utf-16"),
        "CSV, no header": table[["age", "income"]].to_csv(header=False).encode(),
        "Excel": to_excel(table),
        "Parquet": table.to_parquet(compression=None),
        "Parquet, packed": table.to_parquet(),
        "ARFF": ARFF.encode(),
        **{f"{version}.dta": as_stata(table, version) for version in (114, 118)},
        **{name: (WRITTEN_ELSEWHERE / name).read_bytes() for name in FILES},
    }
    graph = nx.DiGraph([("age", "net income"), ("net income", "età"), ("age", "p44/42")])
    graph.add_node("alone", pos=(1.5, 2.0))
    graphs = {name: write(graph) for name, (_, write) in WRITERS.items()} | {"Tetrad": TETRAD}
    return {
        **{name: (read_table, content) for name, content in tables.items()},
        **{name: (read_graph, text.encode()) for name, text in graphs.items()},
    }


def mutate(content: bytes, dice: random.Random) -> bytes:
    for _ in range(dice.choice([1, 1, 2, 4, 8])):
        start = dice.randrange(len(content) + 1)
        end = start + dice.choice([0, 1, 1, 4, 30])
        match dice.randrange(7):
            case 0:
                patch = b""
            case 1:
                patch = dice.randbytes(end - start)
            case 2:
                patch = content[start:end] * dice.choice([2, 3, 2000])
            case 3:
                patch = content[dice.randrange(len(content) + 1) :][:20]
            case 4 if numbers := list(re.finditer(rb"[0-9]+", content)):
                (start, end), patch = dice.choice(numbers).span(), dice.choice(NUMBERS)
            case 5 if dice.random() < 0.3:
                patch, end = b"", len(content)
            case _:
                patch = dice.choice(TOKENS)
        content = content[:start] + patch + content[end:]
    return content


def overwrite(content: bytes, dice: random.Random) -> bytes:
    """Damage that moves nothing, so that a binary file's counts and offsets come to lie."""
    damaged = bytearray(content)
    for _ in range(dice.choice([1, 2, 8]) if content else 0):
        patch = dice.choice([b"\xff\xff\xff\x7f", b"\xff" * 4, bytes(4), dice.randbytes(1)])
        start = dice.randrange(len(content))
        damaged[start : start + len(patch)] = patch
    return bytes(damaged)


def mutate_member(content: bytes, dice: random.Random) -> bytes:
    """Damage within an archive, where a checksum doesn't give it away."""
    damaged = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(damaged, "w") as new:
        parts = [name for name in old.namelist() if re.match("xl/(?!theme)|content", name)]
        chosen = dice.choice(parts + [name for name in parts if "worksheets" in name] * 4)
        damage = overwrite if chosen.endswith(".bin") else mutate
        for name in old.namelist():
            new.writestr(name, damage(old.read(name), dice) if name == chosen else old.read(name))
    return damaged.getvalue()


def run_case(number: int) -> str:
    """Whether the file was "read", "refused" or "failed"."""
    dice = random.Random(number)
    # The kinds named like files are read in a process of their own, which takes time.
    [kind] = dice.choices(list(originals()), [1 if "." in name else 8 for name in originals()])
    read, content = originals()[kind]
    damage = mutate
    if content.startswith(b"PK") and dice.random() < 0.9:
        damage = mutate_member
    elif "." in kind and dice.random() < 0.8:
        damage = overwrite
    content = damage(content, dice)
    if "SV" in kind and dice.random() < 0.3:
        option = dice.choice(list(OPTIONS))
        read = functools.partial(read, **{option: dice.choice(OPTIONS[option])})
    try:
        read(io.BytesIO(content))
    except InputError:
        return "refused"
    except KeyboardInterrupt:
        raise
    except BaseException:  # A panic in a Rust library is no Exception.
        print(f"Case {number}, {kind}: {content[:300]!r}\n{traceback.format_exc(limit=-6)}")
        return "failed"
    return "read"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--seed", type=int, default=0, help="the number of the first case")
    parser.add_argument("--cases", type=int, help="stop after this many")
    options = parser.parse_args()
    faulthandler.enable()
    deadline = time.monotonic() + options.seconds
    outcomes: Counter[str] = Counter()
    for number in itertools.islice(itertools.count(options.seed), options.cases):
        if time.monotonic() > deadline:
            break
        faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
        outcomes[run_case(number)] += 1
    faulthandler.cancel_dump_traceback_later()
    print(", ".join(f"{outcomes[word]:,} {word}" for word in ("read", "refused", "failed")))
    return int(outcomes["failed"] > 0)


if __name__ == "__main__":
    raise SystemExit(main())
