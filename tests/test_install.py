"""make install, the wheel and pip: each must give a samebuild that works away from the checkout."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parent.parent
USER_TEST = """
import samebuild

def test_same():
    samebuild.assert_same(cmake=".")

def test_different():
    samebuild.assert_same(cmake=".", defines={"CMAKE_CXX_FLAGS": "-DSTATUS=1"})
"""


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def assert_works_alone(prefix, project):
    program = prefix / "bin/samebuild"
    needed = re.findall(r"NEEDED.*\[(.*?)\.so", run("readelf", "-d", program))
    assert {name for name in needed if not name.startswith("ld-")} <= {"libc", "libm"}
    assert "same" in run(program, "verify", cwd=project).splitlines()[-1]
    assert (prefix / "share/man/man1/samebuild.1").read_bytes() == (
        REPOSITORY / "docs/samebuild.1"
    ).read_bytes()

    (project / "with.mk").write_text("PROGRAMS = app\napp.sources = main.cpp\ninclude $(MK)/cuda.mk\n")
    shutil.copytree(prefix / "share/samebuild/mk", project / "mk")
    run("make", "-f", "with.mk", "MK=mk", "run", cwd=project)


def pip_install(environment, *arguments):
    run(sys.executable, "-m", "venv", "--without-pip", environment)
    run(sys.executable, "-m", "pip", "--python", environment / "bin/python", "install", *arguments)


@pytest.mark.usefixtures("program")
def test_make_install_and_the_wheel(host_project, tmp_path):
    settings = [f"DESTDIR={tmp_path}/a stage", "PREFIX=/opt/samebuild"]
    run("make", "install", *settings, cwd=REPOSITORY)
    assert_works_alone(tmp_path / "a stage/opt/samebuild", shutil.copytree(host_project, tmp_path / "first"))
    run("make", "uninstall", *settings, cwd=REPOSITORY)
    assert not [path for path in (tmp_path / "a stage").rglob("*") if path.is_file()]

    pytest.importorskip("hatchling", reason="the wheel is built by hatchling, which `make test` installs")
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=REPOSITORY)
    (wheel,) = tmp_path.glob("samebuild-*-py3-none-linux_*.whl")
    environment = tmp_path / "environment"
    pip_install(environment, "--no-index", wheel)
    assert_works_alone(environment, shutil.copytree(host_project, tmp_path / "second"))
    assert wheel.name.split("-")[1] in run(environment / "bin/samebuild", "--version")

    # The environment is not on PATH, and borrows this one's pytest.
    (host_project / "test_port.py").write_text(USER_TEST)
    variables = {
        name: value for name, value in os.environ.items() if not name.startswith(("SAMEBUILD", "PYTEST_"))
    }
    result = subprocess.run(
        [environment / "bin/python", "-m", "pytest", "-n", "2"],
        cwd=host_project,
        env={**variables, "PYTHONPATH": str(Path(pytest.__file__).parent.parent)},
        capture_output=True,
        text=True,
    )
    assert f"samebuild: {environment}/bin/samebuild" in result.stdout, result.stderr
    assert "1 failed, 1 passed" in result.stdout and "samebuild: different" in result.stdout


@pytest.mark.extended
def test_pip_installs_from_a_git_url(host_project, tmp_path):
    pip_install(tmp_path / "environment", f"git+{REPOSITORY.as_uri()}")
    assert_works_alone(tmp_path / "environment", host_project)
