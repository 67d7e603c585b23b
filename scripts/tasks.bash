# What ./dev and .ci/run do. The caller sets REPO.
# shellcheck source=scripts/packages.bash
source "$REPO/scripts/packages.bash"
# shellcheck source=scripts/tally.bash
source "$REPO/scripts/tally.bash"

BUILD=${PINWRAP_BUILD:-$REPO/build}
SANITIZE=('-Db_sanitize=address,undefined' -Db_lundef=false -Dc_args=-fno-sanitize-recover=all)
RUFF_VERSION=0.17.8
INSPECT_PACKAGES=(inspect-ai==0.3.298 mypy==2.5.0 pytest==9.2.0 flit_core==4.2.0)
INSPECT_VENV=$BUILD/venv-inspect
# What "./dev check" runs: one launch from the policy to the report, and the stored formats.
CHECK_FILES=(sandbox sources protect seccomp streams supervise release)
# These run once more with the plan spelled out for bwrap, as where a system allows no attaching.
MOUNT_FILES=(sandbox sources protect replace writable pinned frozen-overlay home git draft draft-commits draft-views guard host-mounts swaps launch cp image rename)
# These run once more with --as-root.
ROOT_FILES=(protect patterns replace writable guard pinned git git-added git-config git-settings git-tracked seccomp rename)
# And these, with "exec" in the place of "run".
COMMAND_FILES=(streams terminal supervise)

say() { echo "dev: $*" >&2; }

die() {
	say "$@"
	exit 125
}

# $SCRATCH is a directory that any user may enter, removed at exit.
scratch_make() {
	[[ ! ${SCRATCH-} ]] || return 0
	SCRATCH=$(mktemp -d /tmp/pinwrap-dev.XXXXXX)
	chmod 755 "$SCRATCH"
	trap scratch_remove EXIT
}

scratch_remove() {
	[[ ! ${SCRATCH-} ]] || { chmod -R u+rwX "$SCRATCH" && rm -rf "$SCRATCH"; } || say "left $SCRATCH"
	SCRATCH=
}

quietly() {
	local output
	output=$("$@" 2>&1 </dev/null) || { echo "$output" >&2 && false; }
}

# configure DIRECTORY [OPTION...]
configure() {
	local directory=$1
	shift
	if [[ ! -f $directory/build.ninja ]]; then
		say "setting up $directory"
		quietly meson setup "$directory" "$REPO" -Dtests=false "$@"
	elif (($# > 0)); then
		quietly meson configure "$directory" "$@"
	fi
}

# build DIRECTORY [OPTION...]
build() {
	packages_need build
	{ configure "$@" && quietly ninja -C "$1"; } || die "the build in $1 failed"
}

suite_names() {
	find "$REPO/tests" -mindepth 2 -maxdepth 2 \( -name '*.bats' -o -name run \) -printf '%h\n' |
		sed 's|.*/||' | sort -u | paste -sd ' '
}

unit_tests() {
	local program
	for program in "$1"/tests/unit-*; do
		[[ ! -f $program ]] || tally "${program##*/}" timeout 600 "$program"
	done
}

# bats_files LABEL FILE... runs them side by side, by way of the command in AS_USER.
# Tests spend much of their time waiting, so two share a processor.
bats_files() {
	local label=$1 logs log
	shift
	logs=$(mktemp -d "$SCRATCH/logs.XXXXXX")
	chmod 1777 "$logs"
	echo "== $label"
	printf '%s\0' "$@" | "${AS_USER[@]}" xargs -0 -n 1 -P "${PINWRAP_JOBS:-$((2 * $(nproc)))}" \
		"${TREE:-$REPO}/scripts/bats-file" "$logs" || FAILURES+=("$label: bats did not run")
	for log in "$logs"/*.tap; do
		tally_tap "$label, $(basename "$log" .tap)" "$log"
	done
}

sources_copy() {
	mkdir -p "$1" && tar -C "$REPO" -c --anchored --exclude=./.git --exclude='./build*' . | tar -C "$1" -xo
}

# tree_copy BUILD DESTINATION: the sources and the built programs, readable by everyone.
tree_copy() {
	sources_copy "$2"
	mkdir "$2/build"
	tar -C "$1" -c --exclude='*.p' --exclude='*.a' --exclude='meson-*' --exclude='./venv-*' . |
		tar -C "$2/build" -xo
	chmod -R a+rX "$2"
}

# as_nobody DIRECTORY: sets AS_USER to what runs a command there, unprivileged.
as_nobody() {
	AS_USER=(setpriv --reuid nobody --regid "$(id -g nobody)" --clear-groups
		env -C "$1" -u TMPDIR HOME=/nonexistent USER=nobody LOGNAME=nobody
		PATH="$SYSTEM_PATH" PINWRAP_BUILD="$1/build")
}

# bats_unprivileged LABEL BUILD FILE...: from a copy, as that user may not reach the checkout.
bats_unprivileged() {
	local label=$1 TREE AS_USER
	TREE=$(mktemp -d "$SCRATCH/tree.XXXXXX")
	tree_copy "$2" "$TREE"
	shift 2
	as_nobody "$TREE"
	bats_files "$label" "${@/#"$REPO"/$TREE}"
}

# A suite that needs more than bats has a program "run" of its own.
test_suite() {
	local suite=$REPO/tests/$1
	packages_need "$1"
	if [[ -x $suite/run ]]; then
		scratch_remove
		exec "$suite/run" "${@:2}"
	fi
	PINWRAP_JOBS=1 PINWRAP_FILE_TIMEOUT=3600 bats_files "suite $1" "$suite"/*.bats
}

# choose_files [NAME...]: sets FILES to those tests, or to all of the quick ones.
choose_files() {
	local name
	FILES=()
	(($# > 0)) || set -- "$REPO"/tests/*.bats
	for name; do
		[[ -f $name ]] || name=$REPO/tests/${name%.bats}.bats
		[[ -f $name ]] || die "no test file $name; the suites are: $(suite_names)"
		FILES+=("$(readlink -f "$name")")
	done
}

task_test() {
	local suite=''
	[[ " $(suite_names) " != *" ${1:-/} "* ]] || suite=$1
	[[ $suite ]] || choose_files "$@"
	packages_need build test
	build "$BUILD" -Dtests=true
	local -x PINWRAP_BUILD=$BUILD
	if [[ $suite ]]; then
		test_suite "$@"
		return
	fi
	(($# > 0)) || unit_tests "$BUILD"
	bats_files "as $(id -un)" "${FILES[@]}"
	((EUID != 0)) || bats_unprivileged "as nobody" "$BUILD" "${FILES[@]}"
	bats_again PINWRAP_MOUNTS=bwrap "${MOUNT_FILES[@]}"
	bats_again PINWRAP_TESTS_VIA=exec "${COMMAND_FILES[@]}"
	bats_again PINWRAP_TESTS_VIA=as-root "${ROOT_FILES[@]}"
}

# bats_again VARIABLE=VALUE NAME...: those of FILES that have one of these names.
bats_again() {
	local file files=()
	local -x "$1"
	for file in "${FILES[@]}"; do
		[[ " ${*:2} " != *" $(basename "$file" .bats) "* ]] || files+=("$file")
	done
	((${#files[@]} == 0)) || bats_once "with $1" "$BUILD" "${files[@]}"
}

# bats_once LABEL BUILD FILE...: unprivileged, whoever calls it.
bats_once() {
	if ((EUID == 0)); then
		bats_unprivileged "$@"
	else
		PINWRAP_BUILD=$2 bats_files "$1" "${@:3}"
	fi
}

no_reports() {
	! find "$1" -type f -exec cat {} + | grep .
}

# Reports go to files, so that one counts even where the test expected a failure.
task_sanitize() {
	local directory=$REPO/build-sanitize
	choose_files "$@"
	packages_need build test clang
	CC=clang build "$directory" -Dtests=true -Dwerror=true "${SANITIZE[@]}"
	mkdir -m 1777 "$SCRATCH/reports"
	local -x ASAN_OPTIONS=log_path=$SCRATCH/reports/report UBSAN_OPTIONS=print_stacktrace=1
	local -x PINWRAP_BUILD=$directory PINWRAP_SANITIZED=1

	(($# > 0)) || unit_tests "$directory"
	bats_once "with sanitizers" "$directory" "${FILES[@]}"
	tally "no sanitizer reports" no_reports "$SCRATCH/reports"
}

# each_file BATCH COMMAND...: over the names on standard input, on all processors.
each_file() {
	xargs -r -d '\n' -P "$(nproc)" -n "$@"
}

lint_format() { grep '\.[ch]$' "$1" | each_file 50 clang-format --dry-run --Werror; }

lint_tidy() {
	# gcc's flags are in the database, and clang does not know them all.
	grep '\.c$' "$1" | each_file 1 clang-tidy --quiet -p "$BUILD" \
		--extra-arg=-Wno-unknown-warning-option --extra-arg=-fno-caret-diagnostics
}

lint_shell() {
	local file
	while read -r file; do
		if [[ $file =~ \.(bash|bats|sh)$ ]] || grep -qm1 '^#!.*[ /]\(ba\)\?sh\b' <(head -1 "$file"); then
			echo "$file"
		fi
	done <"$1" | each_file 5 shellcheck
}

lint_python() {
	local file
	while read -r file; do
		if [[ $file == *.py ]] || grep -qm1 '^#!.*[ /]python' <(head -1 "$file"); then
			echo "$file"
		fi
	done <"$1" | each_file 100 "$RUFF" check --quiet --no-cache
}

# venv_need DIRECTORY REQUIREMENT...: makes it anew, unless it was made for just those.
venv_need() (
	local venv=$1
	shift
	[[ ! -f $venv/installed || $(<"$venv/installed") != "$*" ]] || return 0
	say "installing with pip, into $venv: $*"
	umask 022
	PATH=$SYSTEM_PATH quietly python3 -m venv --clear "$venv" &&
		quietly "$venv/bin/pip" install --only-binary :all: "$@" &&
		echo "$*" >"$venv/installed"
)

# Sets RUFF. Debian 12 has no package of it.
ruff_need() {
	RUFF=$(command -v ruff) && return
	RUFF=$BUILD/venv-ruff/bin/ruff
	venv_need "$BUILD/venv-ruff" "ruff==$RUFF_VERSION" || die "could not install ruff"
}

inspect_need() {
	venv_need "$INSPECT_VENV" "${INSPECT_PACKAGES[@]}" ||
		die "could not install Inspect, which needs Python 3.11 or later"
}

in_repo() (
	set +o pipefail
	cd "$REPO" && "$@"
)

task_lint() {
	packages_need build lint
	build "$BUILD" -Dtests=true
	ruff_need
	if (($# > 0)); then
		find "$@" -type f -exec readlink -f {} +
	else
		git -C "$REPO" ls-files --cached --others --exclude-standard
	fi >"$SCRATCH/files" || die "can't list the files to check"
	tally clang-format in_repo lint_format "$SCRATCH/files"
	tally shellcheck in_repo lint_shell "$SCRATCH/files"
	tally ruff in_repo lint_python "$SCRATCH/files"
	if grep -q 'integrations/inspect/src/' "$SCRATCH/files"; then
		inspect_need
		tally mypy in_repo "$INSPECT_VENV/bin/mypy" --strict --cache-dir "$INSPECT_VENV/mypy-cache" \
			integrations/inspect/src
	fi
	tally clang-tidy in_repo lint_tidy "$SCRATCH/files"
}

# Those that differ from the upstream branch, or else from the last commit, and new ones.
changed_files() {
	local base
	base=$(git -C "$REPO" merge-base HEAD '@{upstream}' 2>/dev/null) || base=HEAD
	git -C "$REPO" diff --name-only --diff-filter=d "$base" &&
		git -C "$REPO" ls-files --others --exclude-standard
}

task_check() {
	choose_files "${CHECK_FILES[@]}" "$@"
	mapfile -t FILES < <(printf '%s\n' "${FILES[@]}" | sort -u)
	packages_need build test check
	build "$BUILD" -Dtests=true
	changed_files >"$SCRATCH/files" || die "can't list the files that changed"
	tally clang-format in_repo lint_format "$SCRATCH/files"
	tally shellcheck in_repo lint_shell "$SCRATCH/files"
	unit_tests "$BUILD"
	bats_once unprivileged "$BUILD" "${FILES[@]}"
}

# What a target finds stays in the build directory, and the next run starts from there.
fuzz_one() {
	local directory=$1 name=$2 seconds=$3 source=$REPO/tests/fuzz/$2 inputs=()
	[[ ! -f $source.dict ]] || inputs+=("-dict=$source.dict")
	[[ ! -d $source ]] || inputs+=("$source")
	mkdir -p "$directory/corpus/$name" && quietly ninja -C "$directory" "tests/fuzz-$name" &&
		env -C "$SCRATCH" "$directory/tests/fuzz-$name" -max_total_time="$seconds" -timeout=20 \
			-verbosity=0 -artifact_prefix="$directory/$name-" \
			"$directory/corpus/$name" "${inputs[@]}"
}

task_fuzz() {
	local directory=$REPO/build-fuzz sources name
	mapfile -t sources < <(compgen -G "$REPO/tests/fuzz/${1:-*}.c")
	((${#sources[@]} > 0)) || die "no such target in tests/fuzz"
	packages_need build clang
	CC=clang configure "$directory" -Dtests=true -Dfuzz=true "${SANITIZE[@]}" ||
		die "can't set up $directory"
	for name in "${sources[@]}"; do
		name=$(basename "$name" .c)
		tally "fuzz $name" fuzz_one "$directory" "$name" "${2:-15}"
	done
}
