"""`kybos-lsp-server` answers an editor."""

import json
import re
import subprocess
from pathlib import Path

SERVER = Path(__file__).parents[2] / "build/bin/kybos-lsp-server"
URI = "file:///noise.mlir"
NOISE = """\
kybos.kernel @noise(%item: i64, %rng: !kybos.rng) -> f32 {
  %z, %next = kybos.rng.normal %rng : f32
  %square = arith.mulf %z, %z : f32
  kybos.return %square : f32
}
"""


def converse(text, method=None, line=0, character=0):
    """Opens a file and asks one question. Gives the diagnostics and the answer."""
    document = {"uri": URI, "languageId": "mlir", "version": 1, "text": text}
    place = {
        "textDocument": {"uri": URI},
        "position": {"line": line, "character": character},
    }
    messages = [
        {"id": 0, "method": "initialize", "params": {"capabilities": {}}},
        {"method": "textDocument/didOpen", "params": {"textDocument": document}},
        {"id": 1, "method": f"textDocument/{method or 'hover'}", "params": place},
        {"id": 2, "method": "shutdown"},
        {"method": "exit"},
    ]
    bodies = [json.dumps({"jsonrpc": "2.0"} | message) for message in messages]
    sent = "".join(f"Content-Length: {len(body)}\r\n\r\n{body}" for body in bodies)
    output = subprocess.check_output([SERVER], input=sent.encode(), timeout=60)
    _, *replies = re.split(rb"Content-Length: \d+\r\n\r\n", output)
    _, published, answer, _ = map(json.loads, replies)
    return published["params"]["diagnostics"], answer["result"]


def test_it_finds_a_definition():
    diagnostics, (found,) = converse(NOISE, "definition", 2, 24)
    assert diagnostics == []
    assert found["range"]["start"] == {"line": 1, "character": 2}


def test_it_shows_a_type():
    _, answer = converse(NOISE, "hover", 1, 8)
    assert "!kybos.rng" in answer["contents"]["value"]


def test_it_completes_the_names_of_ops():
    typed = NOISE.partition("rng.normal")[0]
    _, answer = converse(typed, "completion", 1, len(typed.splitlines()[1]))
    assert "rng.normal" in [item["label"] for item in answer["items"]]


def test_it_reports_what_a_verifier_finds():
    (diagnostic,), _ = converse(NOISE.replace("-> f32", "-> f64"))
    assert diagnostic["range"]["start"]["line"] == 3
    assert "kybos.return" in diagnostic["message"]
