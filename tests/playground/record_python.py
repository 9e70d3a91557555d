"""Runs the console sessions in fixtures/python in real Python, and rewrites what they printed.

    python tests/playground/record_python.py

To add a case, add its `>>>` and `...` lines to a session. An error is recorded by its class alone.
"""

import ast
import contextlib
import io
import re
import tempfile
from pathlib import Path

INPUT = re.compile(r"^>>> .*\n(?:\.\.\. .*\n)*", re.M)


def answer(prompted: str, names: dict[str, object]) -> str:
    """What an input prints, then its value if it is a lone expression, or else its error."""
    source = re.sub(r"^(>>>|\.\.\.) ", "", prompted, flags=re.M)
    with contextlib.redirect_stdout(io.StringIO()) as output:
        try:
            for statement in ast.parse(source).body:
                if not isinstance(statement, ast.Expr):
                    exec(compile(ast.Module([statement], []), "input", "exec"), names)
                elif (value := eval(ast.unparse(statement), names)) is not None:
                    print(repr(value))
        except Exception as error:
            print(type(error).__name__)
    text = output.getvalue()
    return text if text.endswith("\n") or not text else text + "\n"


for path in sorted((Path(__file__).parent / "fixtures/python").resolve().glob("*.txt")):
    variables: dict[str, object] = {"__name__": "__main__"}
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        inputs = INPUT.findall(path.read_text())
        path.write_text("".join(each + answer(each, variables) for each in inputs))
