#!/usr/bin/env bash
# install_test.sh BUILD CMAKE GENERATOR installs the build into a scratch folder, and uses it as a user would.
set -euo pipefail
build=$1 cmake=$2 generator=$3
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
prefix="$scratch/a prefix"
"$cmake" --install "$build" --prefix "$prefix" >/dev/null
cd "$scratch"

"$prefix/bin/tidemark" --version | grep '^tidemark [0-9]'
printf '%s\n' '{"station":"a","values":[3,1,2]}' | "$prefix/bin/tidemark" run - --quantiles 50 | grep ',a,3,2$'
zcat "$prefix/share/man/man1/tidemark.1.gz" | grep '^\.TH TIDEMARK 1 .*Tidemark [0-9]'
test -s "$prefix/share/icons/hicolor/scalable/apps/tidemark.svg"
grep 'pattern="\*.tidemark"' "$prefix/share/mime/packages/tidemark.xml"
desktop-file-validate "$prefix/share/applications/tidemark.desktop"
grep -F "ExecStart=\"$prefix/bin/tidemark\" serve" "$prefix/lib/systemd/system/tidemark.service"
systemd-analyze verify --man=no "$prefix/lib/systemd/system/tidemark.service" 2>&1 | diff - /dev/null
mkdir -p root/etc
systemd-sysusers --root="$PWD/root" --dry-run "$prefix/lib/sysusers.d/tidemark.conf" 2>&1 | grep "Creating user 'tidemark'"

"$cmake" -S "$prefix/share/doc/tidemark/example" -B example -G "$generator" -DCMAKE_PREFIX_PATH="$prefix"
"$cmake" --build example
example/example >output
diff - output <<END
5 held, median 2.2
8 held, median 2.4
9 held, median 2.4
10 held, median 2.6
1.5 from station 0
1.7 from station 0
2.2 from station 0
2.3 from station 0
2.5 from station 1
2.6 from station 0
2.7 from station 1
2.8 from station 2
2.9 from station 1
3 from station 1
END
ldd example/example >libraries
grep libtidemark libraries
if grep -E 'Qt|libcuda' libraries; then
    echo "The library must load neither Qt nor CUDA."
    exit 1
fi

if [[ -e $build/octave/tidemark.mex ]]; then
    cd "$(dirname "$(find "$prefix" -name tidemark.mex)")"
    octave-cli --norc --no-history --eval "assert(tidemark('update', tidemark('create', 'quantiles', 50), 1, [3 1 2]), single(2))"
fi
