# What a case in bench/cases/ is written with. A case runs under "set -e" in an empty project
# directory, with a home of its own, pinwrap and the test tools on PATH, and room for files in $T.

# What a launch is measured against.
# shellcheck disable=SC2034 # for the cases
MINIMAL_BWRAP=(bwrap --unshare-all --ro-bind /usr /usr --symlink usr/bin /bin --symlink usr/lib /lib
	--symlink usr/lib64 /lib64 --proc /proc --dev /dev --tmpfs /tmp --bind "$PWD" "$PWD")
# shellcheck disable=SC2034
FIREJAIL=(firejail --quiet --noprofile --net=none --private --seccomp)

CONTENDERS=()

# contender NAME COMMAND...: enters a program for the next race. It must exit with 0.
contender() {
	CONTENDERS+=("$1")
	printf '%s\0' "${@:2}" >"$T/$1.command"
}

# race ROUNDS [COMMAND...]: times the contenders in turn, so that a busy moment hits them all.
# The order rotates, a first round only warms the caches, and COMMAND runs untimed before each run.
race() {
	local rounds=$1 count=${#CONTENDERS[@]} round turn name command
	shift
	for ((round = 0; round <= rounds; round++)); do
		for ((turn = 0; turn < count; turn++)); do
			name=${CONTENDERS[(round + turn) % count]}
			mapfile -d '' command <"$T/$name.command"
			"$@"
			stopwatch "$T/$name.times" "${command[@]}" </dev/null >/dev/null
			((round > 0)) || rm "$T/$name.times"
		done
	done
	for name in "${CONTENDERS[@]}"; do
		figure "$name, median of $rounds" "$(median "$name")" ms
	done
	CONTENDERS=()
}

# median NAME: of a contender's times in milliseconds, or of any numbers in $T/NAME.times.
median() {
	sort -g "$T/$1.times" |
		awk '{ all[NR] = $1 } END { print (all[int((NR + 1) / 2)] + all[int(NR / 2) + 1]) / 2 }'
}

# calculate EXPRESSION
calculate() { awk "BEGIN { print ($1) }"; }

# figure LABEL VALUE UNIT [TARGET]: a line of the results. TARGET is such as '<= 1.6' or '>= 100'.
figure() {
	local verdict=''
	[[ $2 =~ ^-?[0-9] ]] || { echo "$1: no figure was measured" >&2 && return 1; }
	if (($# > 3)); then
		verdict="target $4: met"
		if (($(calculate "$2 $4") == 0)); then
			verdict="target $4: MISSED"
			echo "$1" >>"$MISSED"
		fi
	fi
	printf '  %-52s %10.2f %-5s %s\n' "$1" "$2" "$3" "$verdict"
}

# ratio NAME OTHER [TARGET]: one contender's median over another's.
ratio() {
	figure "$1 / $2" "$(calculate "$(median "$1") / $(median "$2")")" times "${@:3}"
}
