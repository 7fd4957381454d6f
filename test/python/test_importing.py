"""`import kybos` loads only what kernels and generators need."""


def test_other_parts_load_when_they_are_named(run_python):
    run_python("""
        import sys
        import kybos as kb

        parts = "_bank _offloaders _sample _scopes _tally _vectorize _workers special"
        assert [part for part in parts.split() if f"kybos.{part}" in sys.modules] == []
        assert set(kb.__all__) <= set(dir(kb))
        assert kb.Tally.__module__ == "kybos"
        assert "kybos._tally" in sys.modules
        assert "kybos._workers" not in sys.modules

        for name in set(kb.__all__) - {"bf16"}:
            if isinstance(value := getattr(kb, name), type):
                assert not value.__module__.startswith("kybos."), name
    """)


def test_a_class_has_its_public_name_however_it_was_reached(run_python, tmp_path):
    (tmp_path / "kernels.py").write_text(
        "import kybos as kb\n@kb.kernel\ndef item(i: kb.Index):\n    return i\n"
    )
    run_python(f"""
        import runpy

        kernel = runpy.run_path({str(tmp_path / "kernels.py")!r})["item"]
        assert type(kernel.sample(3)).__module__ == "kybos"
    """)
