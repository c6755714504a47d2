#!/bin/sh
# record-compiler.sh RECORDS LANGUAGE COMPILER ARG...
#
# Stands in for a compiler while R builds a package. It compiles nothing: it notes each
# compilation in RECORDS/unit.ID/ and writes an "object" that holds only the mark rllvm-unit.ID.
# Marks survive `ar`, so the inputs of a link say which compilations belong to the library;
# RECORDS/link.ID/ notes them. Whatever the build must really run is passed to COMPILER.
set -eu
records=$1 language=$2 compiler=$3
shift 3

compile_natively() {
    exec "$compiler" "$@"
}

is_source() {
    case $1 in
    -*) return 1 ;;
    *.[cCsSfFm] | *.cc | *.cpp | *.cxx | *.c++ | *.[fF]9[05] | *.[fF]0[38] | *.for | *.mm) [ -f "$1" ] ;;
    *) return 1 ;;
    esac
}

marks_in() {
    LC_ALL=C grep -a -o 'rllvm-unit\.[A-Za-z0-9]\{8\}' -- "$1" || true
}

# record_unit SOURCE ARG...: prints the mark.
record_unit() {
    unit=$(mktemp -d "$records/unit.XXXXXXXX")
    printf '%s' "$compiler" >"$unit/compiler"
    printf '%s' "$(pwd -P)" >"$unit/directory"
    printf '%s' "$language" >"$unit/language"
    printf '%s' "$1" >"$unit/source"
    shift
    previous=
    for arg; do
        if [ "$previous" != -o ] && [ "$arg" != -o ] && { [ "$previous" = -include ] || ! is_source "$arg"; }; then
            printf '%s\0' "$arg"
        fi
        previous=$arg
    done >"$unit/arguments"
    echo "rllvm-${unit##*/}"
}

# The files that a link command reads, one a line.
link_inputs() {
    previous=
    for arg; do
        case $previous:$arg in
        -o:*) ;;
        *:-l?*)
            for option; do
                library=${option#-L}/lib${arg#-l}.a
                case $option in -L?*) [ ! -f "$library" ] || printf '%s\n' "$library" ;; esac
            done
            ;;
        *:-*) ;;
        *.o | *.lo | *.a | *.so) [ ! -f "$arg" ] || printf '%s\n' "$arg" ;;
        esac
        previous=$arg
    done
}

# A rule may depend on the file that compiling a Fortran module writes. RECORDS/modules lists the stand-ins.
touch_modules() {
    case $1 in *.[fF] | *.[fF][09][0358] | *.for) ;; *) return 0 ;; esac
    LC_ALL=C tr 'A-Z\t\r' 'a-z  ' <"$1" | LC_ALL=C sed -n 's/^ *module  *\([a-z][a-z0-9_]*\) *\([!;].*\)\{0,1\}$/\1/p' |
        while read -r module; do
            : >"$module.mod"
            printf '%s\n' "$(pwd -P)/$module.mod" >>"$records/modules"
        done
}

record_objects() {
    previous=
    for source; do
        if [ "$previous" != -include ] && is_source "$source"; then
            name=${source##*/}
            mark=$(record_unit "$source" "$@")
            echo "$mark" >"${output:-${name%.*}.o}"
            touch_modules "$source"
        fi
        previous=$source
    done
    [ -z "$dependencies" ] || : >"$dependencies"
}

record_link() {
    link=$(mktemp -d "$records/link.XXXXXXXX")
    printf '%s' "${output##*/}" >"$link/output"
    : >"$link/foreign"
    {
        for source; do
            if is_source "$source"; then (record_unit "$source" "$@"); fi
        done
        link_inputs "$@" | while IFS= read -r input; do
            marks_in "$input" | grep . || realpath -- "$input" >>"$link/foreign"
        done
    } >"$link/marks"
    cp "$link/marks" "${output:-a.out}"
}

# A program that the build will run, such as a code generator, needs real objects after all.
link_program() {
    marks=$(link_inputs "$@" | while IFS= read -r input; do marks_in "$input"; done)
    [ -n "$marks" ] || compile_natively "$@"
    for arg; do
        shift
        if [ "$arg" = "$output" ] || [ ! -f "$arg" ] || [ -z "$(marks_in "$arg")" ]; then set -- "$@" "$arg"; fi
    done
    for mark in $marks; do
        unit=$records/${mark#rllvm-}
        (
            cd "$(cat "$unit/directory")"
            xargs -0 "$(cat "$unit/compiler")" "$(cat "$unit/source")" -o "$unit/native.o" <"$unit/arguments"
        )
        set -- "$unit/native.o" "$@"
    done
    compile_natively "$@"
}

# Probes must get true answers, whether the package's configure or a bundled library's makes them.
[ -d "$records" ] || compile_natively "$@"
case $PWD in */CMakeFiles/*) compile_natively "$@" ;; esac

action=link_program output='' dependencies='' previous='' sources=''
for arg; do
    case $previous in
    -o) output=$arg ;;
    -MF) dependencies=$arg ;;
    esac
    case $arg in
    -E | -S | -M | -MM | -fsyntax-only | - | /dev/null | conftest* | */conftest*) compile_natively "$@" ;;
    -c) action=record_objects ;;
    -shared | -dynamiclib | -r) [ $action = record_objects ] || action=record_link ;;
    esac
    if is_source "$arg"; then sources=yes; fi
    previous=$arg
done
[ $action != record_objects ] || [ -n "$sources" ] || compile_natively "$@"
$action "$@"
