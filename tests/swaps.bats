#!/usr/bin/env bats
# Each kind of source that pinwrap attaches, swapped on the host after it was checked.
# shellcheck disable=SC2016 # scripts are written unexpanded
# shellcheck disable=SC2317 # races calls each swap

load helpers
load mounts

# races CASE: calls it in a fresh directory $W for each way to swap, at each moment.
races() {
	local moments=(before-bwrap)
	is_spelled_out || moments+=(before-placing)
	before_bwrap "[ ! -e $T/swap ] || sh -e $T/swap"
	for MOMENT in "${moments[@]}"; do
		for WAY in rename symlink; do
			echo "by $WAY, $MOMENT"
			W=$T/$MOMENT-$WAY
			mkdir -p "$W"/{home,project,data,other}
			echo checked >"$W/data/file"
			echo swapped >"$W/other/file"
			cd "$W/project" || return
			HOME=$W/home "$1"
		done
	done
}

# swapping PATH OTHER OPTIONS... COMMAND...: OTHER takes the place of PATH during the set-up. Either
# the command prints "checked", or it never starts. Nothing new is on the host afterwards.
swapping() {
	local replace="mv $2 $1" prefix=()
	local list="find $W -path $HOME/.local -prune -o -printf '%p %y\n' | LC_ALL=C sort"
	[[ $WAY == rename ]] || replace="ln -s $2 $1"
	printf '%s\n' "mv $1 $W/moved" "$replace" "$list >$T/swapped" "rm $T/swap" >"$T/swap"
	# The second setns() enters the sandbox, with every mount prepared. That takes the real bwrap.
	[[ $MOMENT == before-bwrap ]] ||
		prefix=(env "PATH=${PATH#*:}" interfere setns 2 "sh -e $T/swap")
	run "${prefix[@]}" pinwrap run "${@:3:$#-3}" sh -c "echo started; ${!#}"
	[[ ! -e $T/swap ]] || fail "nothing was swapped:" "$output"
	assert_lacks "$output" swapped
	if ((status == 0)); then
		assert_contains "$output" $'started\nchecked'
	else
		assert_contains "$status $output" '125 pinwrap'
		assert_contains "$output" '[source-changed]'
		assert_lacks "$output" started
	fi
	assert_equal "$(sh -c "$list" | LC_ALL=C comm -13 "$T/swapped" -)" ''
}

@test "a read-only directory that is swapped is never shown" {
	swap() {
		mv "$W/data" golden
		swapping "$PWD/golden" "$W/other" --read-only golden 'cat golden/file; ! touch golden/x'
	}
	races swap
}

@test "a read-only file that is swapped is never shown" {
	swap() {
		mv "$W/data/file" golden
		swapping "$PWD/golden" "$W/other/file" --read-only golden 'cat golden; ! touch golden'
	}
	races swap
}

@test "a read-only mount in the workspace never shows what was swapped for its source" {
	swap() { swapping "$W/data" "$W/other" --ro "$W/data:$PWD/a/in" 'cat a/in/file'; }
	races swap
}

@test "a writable mount in the workspace neither shows nor changes what was swapped for its source" {
	swap() {
		swapping "$W/data" "$W/other" --rw "$W/data:$PWD/a/in" 'cat a/in/file; echo >a/in/file'
		assert_equal "$(<"$W/data/file")" swapped
	}
	races swap
}

@test "a profile's optional mount that is swapped is never shown" {
	swap() {
		mv "$W/data" ~/.volta
		swapping ~/.volta "$W/other" -p node 'cat ~/.volta/file'
	}
	races swap
}

@test "a device below /dev that is swapped is never shown" {
	mknod "$T/node" c 1 5 || skip "this user can't make a device"
	swap() {
		mknod "$W/zero" c 1 5
		mknod "$W/null" c 1 3
		policy '[mount mine]' "source = $W/zero" 'target = /dev/mine' 'mode = device'
		swapping "$W/zero" "$W/null" -p "$T/p.ini" \
			'stat -Lc %T /dev/mine | sed "s/5/checked/; s/3/swapped/"'
	}
	races swap
}

@test "an overlay's lower directory that is swapped is never shown" {
	swap() { swapping "$W/data" "$W/other" --set "mounts.overlay=$W/data" "cat $W/data/file"; }
	races swap
}

@test "a draft's workspace that is swapped is never shown" {
	swap() {
		mv "$W/data/file" .
		swapping "$W/project" "$W/other" --draft fix 'cat file'
	}
	races swap
}

@test "a draft's upper directory that is swapped is neither shown nor written" {
	swap() {
		inside --draft fix 'echo checked >file'
		local upper=$HOME/.local/state/pinwrap/drafts/fix/upper
		[[ -f $upper/file ]]
		swapping "$upper" "$W/other" --draft fix 'cat file; echo more >>file'
		assert_equal "$(<"$upper/file")" swapped
	}
	races swap
}

@test "a mirrored file that is swapped is never shown" {
	swap() {
		swapping "$W/data/file" "$W/other/file" --set "mounts.mirror=$W/data/file" "cat $W/data/file"
	}
	races swap
}

@test "nor is one that is too large to be copied" {
	swap() {
		truncate -s 1M "$W/data/file"
		swapping "$W/data/file" "$W/other/file" --set "mounts.mirror=$W/data/file" \
			"head -1 $W/data/file"
	}
	races swap
}

@test "a target that is swapped leads no mount astray" {
	swap() {
		mkdir in
		swapping "$PWD/in" "$W/other" --ro "$W/data:$PWD/in" 'cat in/file'
	}
	races swap
}

@test "a directory above a target that is swapped gets no mount point" {
	# bwrap makes a missing one, which the manual lists as a limit of that way.
	attached
	swap() {
		mkdir -p a/in
		swapping "$PWD/a" "$W/other" --ro "$W/data:$PWD/a/in" 'cat a/in/file'
	}
	races swap
}
