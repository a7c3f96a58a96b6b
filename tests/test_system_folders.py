"""-isystem in place of -I is no difference, unless another file is found for it. The host compiler is gcc."""

import pytest

HEAD = "cmake_minimum_required(VERSION 3.22)\nset(CMAKE_CUDA_ARCHITECTURES 80)\n"
IMPORTED = """
add_library(vendor INTERFACE IMPORTED)
target_include_directories(vendor INTERFACE ${CMAKE_SOURCE_DIR}/vendor)
target_link_libraries(app PRIVATE vendor)
"""
TOOLKIT = "find_package(CUDAToolkit REQUIRED)\ntarget_link_libraries(app PRIVATE CUDA::toolkit)\n"
KERNEL = """
#include <vendor.h>
__global__ void scale(float* p) { __shared__ float s; s = SCALE(p[1]); p[0] = s * p[2]; }
int main() { scale<<<1, 1>>>(nullptr); }
"""
SLOPPY = '#pragma GCC diagnostic error "-Wunused-variable"\ninline int sloppy() { int unused; return 0; }\n'
VENDOR = {"vendor/vendor.h": "#define SCALE(x) ((x) * 3.0F + 1.0F)\n"}


@pytest.fixture
def check(run, write, tmp_path_factory):
    """check(files, recipe, cmake) compares one line of a Makefile with a CMake project of the same source."""
    cache = tmp_path_factory.mktemp("cache")

    def compare(files, recipe, cmake, *options, env=None):
        source, language = ("main.cu", "CUDA") if "main.cu" in files else ("main.cpp", "CXX")
        lists = f"{HEAD}project(demo {language})\nadd_executable(app {source})\n{cmake}"
        write({**files, "Makefile": f"all:\n\t{recipe} {source} -o app\n", "CMakeLists.txt": lists})
        return run("check", "--work-dir", cache, "--cmake", ".", *options, env=env)

    return compare


@pytest.mark.parametrize("cmake", [IMPORTED + TOOLKIT, TOOLKIT + IMPORTED], ids=["first", "last"])
def test_an_imported_targets_macros_cost_no_compile_and_move_no_line(check, cmake):
    project = ({**VENDOR, "main.cu": KERNEL}, "nvcc -arch=sm_80 -lineinfo -Ivendor")
    cmake += "target_compile_options(app PRIVATE -lineinfo)\n"
    result = check(*project, cmake)
    assert (result.status, result.json["compiled"]) == (0, 1), result
    assert check(*project, cmake, "--no-reuse").status == 0


def test_the_toolkits_macros_move_no_line_where_warnings_are_errors(check):
    flags = "-lineinfo -Xcompiler=-Werror"
    cmake = f"{TOOLKIT}target_include_directories(app PRIVATE vendor)\ntarget_compile_options(app PRIVATE {flags})\n"
    result = check({**VENDOR, "main.cu": KERNEL}, f"nvcc -arch=sm_80 {flags} -Ivendor", cmake)
    assert (result.status, result.json["compiled"]) == (0, 1), result


def test_an_imported_targets_folder_is_searched_too_late(check):
    files = {
        "main.cpp": "#include <value.h>\nint main() { return VALUE; }\n",
        "vendor/value.h": "#define VALUE 1\n",
        "own/value.h": "#define VALUE 2\n",
    }
    result = check(files, "c++ -Ivendor -Iown", IMPORTED + "target_include_directories(app PRIVATE own)\n")
    assert result.codes == ["other-header"], result
    assert result.differences[0]["fix"]["verified"], result


@pytest.mark.parametrize("source", ["main.cpp", "main.cu"])
def test_cpath_comes_between_nvccs_toolkit_folder_and_cmakes(check, tmp_path_factory, write, source):
    other = write({"unused.h": ""}, tmp_path_factory.mktemp("other-toolkit"))
    runtime = "" if source == "main.cu" else "-cudart none"
    files = {source: "#include <cuda.h>\nint main() { return CUDA_VERSION == 11080; }\n"}
    project = (files, f"nvcc -arch=sm_80 {runtime}", TOOLKIT)
    result = check(*project, env={"CPATH": str(other)})
    assert (result.status, result.json["compiled"]) == (0, 1), result

    write({"cuda.h": "#define CUDA_VERSION 11080\n"}, other)
    result = check(*project, env={"CPATH": str(other)})
    assert result.codes == ["other-header"], result
    assert f"{other} out of the environment variable CPATH" in result.differences[0]["fix"]["text"], result


def test_a_folder_that_the_compiler_searches_anyway_keeps_its_place(check, tmp_path_factory, write):
    known = write({"value.h": "#define VALUE 1\n"}, tmp_path_factory.mktemp("known"))
    files = {
        "main.cpp": "#include <value.h>\nint main() { return VALUE; }\n",
        "own/value.h": "#define VALUE 2\n",
    }
    env = {"CPLUS_INCLUDE_PATH": str(known)}
    cmake = "target_include_directories(app PRIVATE own)\n"
    assert check(files, f"c++ -isystem {known} -isystem own", cmake, "--no-mend", env=env).status == 1
    assert check(files, f"c++ -I{known} -isystem own", cmake, "--no-mend", env=env).status == 0


@pytest.mark.parametrize(("option", "status"), [("-isystem vendor", 0), ("-Ivendor", 2)])
def test_a_header_that_compiles_only_as_a_system_header(check, option, status):
    files = {
        "main.cpp": "#include <vendor.h>\nint main() { return sloppy(); }\n",
        "vendor/vendor.h": SLOPPY,
    }
    assert check(files, f"c++ {option}", IMPORTED).status == status
    again = check(files, f"c++ {option}", IMPORTED)
    assert again.status == status
    assert status != 0 or again.json["compiled"] == 0


def test_a_header_is_forgiven_only_where_it_is_a_system_header(check):
    files = {
        "main.cpp": "#include <vendor.h>\nint main() {}\n",
        "vendor/vendor.h": SLOPPY,
    }
    result = check(
        files, "c++ -isystem vendor", "target_include_directories(app PRIVATE vendor)\n", "--no-mend"
    )
    assert result.status == 1, result


RIVALS = {
    "main.cpp": "#include <value.h>\nint main() { return VALUE; }\n",
    "one/value.h": "#define VALUE 1\n",
    "two/value.h": "#define VALUE 2\n",
}


@pytest.mark.parametrize(
    "flags",
    [
        "-Imissing/../one -Itwo",
        "-I=one -Itwo",
        "-Ione -Itwo -isystem one",
        "-Wp,-Itwo -isystem one",
        "-iprefix ./ -iwithprefixbefore two -isystem one",
        "--include-directory two -isystem one",
        "-idirafter one -isystem two",
    ],
)
def test_a_folder_that_only_seems_to_come_first(check, flags):
    cmake = "target_include_directories(app PRIVATE {})\n"
    assert check(RIVALS, f"c++ {flags}", cmake.format("one two"), "--no-mend").status == 1
    assert check(RIVALS, f"c++ {flags}", cmake.format("two one"), "--no-mend").status == 0


def test_gcc_follows_a_system_header_that_is_a_link(check, write, tmp_path):
    write(
        {
            "a/outer.h": '#include "value.h"\n',
            "a/value.h": "#define VALUE 1\n",
            "vendor/value.h": "#define VALUE 2\n",
        }
    )
    (tmp_path / "vendor/outer.h").symlink_to("../a/outer.h")
    files = {"main.cpp": "#include <outer.h>\nint main() { return VALUE; }\n"}
    assert check(files, "c++ -Ivendor", IMPORTED, "--no-mend").status == 1
    assert check(files, "c++ -isystem vendor", IMPORTED).status == 0


@pytest.mark.parametrize(("source", "compiler"), [("main.cpp", "c++"), ("main.cu", "nvcc -arch=sm_80")])
def test_the_assembler_does_not_search_a_system_folder(check, source, compiler):
    files = {
        source: r'asm(".section .rodata\n.incbin \"table.bin\"\n.text"); int main() {}',
        "vendor/table.bin": "1",
    }
    assert (
        check(files, f"{compiler} -Ivendor", "target_include_directories(app PRIVATE vendor)\n").status == 0
    )
    assert check(files, f"{compiler} -Ivendor", IMPORTED, "--no-mend").status == 1
