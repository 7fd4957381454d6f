"""What keeps LLVM's time linear changes no result."""

import kybos as kb
from language.oracle import agrees_with_python


def kernel(*lines):
    return "\n    ".join(["def k(i: kb.Index):", "x = i", *lines, "return x\n"])


def test_a_loop_that_is_cut_into_functions(load):
    """Its items leave at different times, and many values cross each cut."""
    body = [
        f"y{j} = x ^ {j + 100}\n        x = (y{j} + y{j // 2}) & 65535"
        for j in range(300)
    ]
    body[280] += "\n        w[x % 3] += 1"
    body[290] += "\n        if x % 7 == 0: return -x"
    text = kernel(
        "w = np.zeros(3, np.int64)",
        "for _ in range(i % 5):",
        *(f"    {line}" for line in body),
        "x += w[0] - w[2]",
    )
    user = load(text)
    assert "@part." in kb.kernel(user.k).ir("lowered", device="native")
    agrees_with_python(user.k, 200)


def test_a_long_run_of_stores(load):
    arrays = [f"u{j} = np.zeros(4, np.int64)" for j in range(10)]
    uses = [f"u{j}[x % 4] = x + {j}\n    x += u{j}[m]" for j in range(10)]
    user = load(kernel(*arrays, *uses).replace("kb.Index", "kb.Index, m: kb.i64"))
    assert "store volatile" in kb.kernel(user.k).ir("llvm", device="native")
    agrees_with_python(user.k, 70, 2)
