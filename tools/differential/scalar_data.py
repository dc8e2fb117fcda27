"""Awkward values for each column that scalar expressions read."""

import json
from random import Random

ROWS = 14

TIMESTAMPS = [
    "1980-01-01 00:00:00",
    "1999-12-31 23:59:59.999",
    "2020-12-31 12:00:00.5",
    "2021-01-03 00:00:00.001",
    "2024-01-31 08:05:09",
    "2024-02-29 13:45:30.123",
    "2024-03-10 02:30:00",
    "2024-03-31 02:30:00",
    "2024-11-03 01:30:00",
    "2024-12-30 00:00:00",
]
TEXTS = [
    "",
    " ",
    "a",
    "ab",
    ",",
    "a,b,,c,",
    "Hello World",
    "  padded ",
    "straße É",
    "数据 流",
    "l.l",
]
NUMBERS = [
    "0",
    "1",
    "42",
    " 42 ",
    "+7",
    "-007",
    "3.99",
    "-3.995",
    "1e3",
    ".5",
    "5.",
    "300",
    "70000",
]
NOT_NUMBERS = ["", "-", "1,000", "NaN", "true", "12:30", "1.2.3.4"]
ARRAYS = [[], [1], [2, 1, 2], [0, None, -1, None], [5, 4, 3, 2, 1], [1, 1]]
DOCUMENTS = [
    '{"a":1,"c":null}',
    '{"c":"x\\"y","a":{"b":2.50}}',
    '{"a":[{"b":1},{"b":2},{"c":3}]}',
    '{"a":[1,"two",null,[4]],"b":true}',
    '{"a":[]}',
    '[1e3, {"b":-0.0}]',
    '"text"',
    "null",
    '{"a":',
    "",
]

COLUMNS: dict[str, tuple[str, list[object]]] = {
    "i": ("INT", [0, 1, -1, 2, 7, -7, 15, 250, -1250, 99999]),
    "b": ("BIGINT", [0, 1, -5, 10, 255, 3000000000, -3000000000]),
    "n": ("INT", [0, 1, 2, 3, 4, 20, -1, -2, -20]),
    "tiny": ("TINYINT", [0, 1, -1, 127, -128]),
    "price": ("DECIMAL(10, 2)", ["0", "0.05", "2.5", "-2.5", "19.99", "100", "-1234.55", "0.01"]),
    "rate": ("DECIMAL(6, 4)", ["0", "0.0825", "1.5", "-0.3333", "7", "99.9999"]),
    "wide": ("DECIMAL(38, 18)", ["0", "1e-18", "1.123456789012345678", "-2.5000005", "98765.4321"]),
    "x": ("DOUBLE", [0.0, 0.5, 2.5, -2.5, 1.005, 0.1, 1234.5678, 1e7, -9.9e-4, 0.285]),
    "f": ("FLOAT", [0.0, 0.1, 1.005, -2.5, 1234.5678, 100.0]),
    "flag": ("BOOLEAN", [True, False]),
    "s": ("STRING", [*TEXTS, "yes", "100% b+c%20d"]),
    "t": ("STRING", list(TEXTS[:6])),
    "num": ("STRING", [*NUMBERS, *NOT_NUMBERS]),
    "stamp": (
        "STRING",
        [*TIMESTAMPS, "2024-2-9", "2024-02-30", "2024/02/29", "20240229", "2024", "soon", ""],
    ),
    "url": (
        "STRING",
        [
            "https://user:pw@Example.com:8080/a/b.html?a=1&q=x+y#top",
            "http://example.com",
            "http://example.com?q=%E4%B8%AD&a",
            "ftp://[::1]/pub/",
            "file:/tmp/x",
            "example.com/a",
            "http://example.com:port/",
            "192.0.2.1",
        ],
    ),
    "doc": ("STRING", list(DOCUMENTS)),
    "d": ("DATE", [text[:10] for text in TIMESTAMPS]),
    "tm": ("TIME(0)", ["00:00:00", "00:30:01", "12:00:00", "23:59:59"]),
    "ts": ("TIMESTAMP(3)", list(TIMESTAMPS)),
    "fine": ("TIMESTAMP(6)", ["2024-02-29 13:45:30.123456", "2023-12-31 23:59:59.999"]),
    "seconds": ("BIGINT", [86400, 1709214330, 1710053999, 1710054000, 1730611800, 1730615400]),
    "nums": ("ARRAY<INT>", list(ARRAYS)),
    "others": ("ARRAY<INT>", list(ARRAYS)),
    "tags": ("ARRAY<STRING>", [[], ["a"], ["b", None, ""], ["é", "Z", "a"]]),
    "scores": ("MAP<STRING, INT>", [{}, {"a": 1}, {"b": None, "a": -2}, {"": 0, "ab": 3}]),
}


def rows(rng: Random) -> str:
    """JSON lines, with NULL in about one cell of eight."""

    def row(number: int) -> dict[str, object]:
        cells = {name: rng.choice(values) for name, (_, values) in COLUMNS.items()}
        return {"id": number} | {name: cell for name, cell in cells.items() if rng.randrange(8)}

    return "".join(json.dumps(row(number)) + "\n" for number in range(ROWS))
