#!/usr/bin/env bats
# Where a cgroup comes from, what it holds, and that none is left.
# shellcheck disable=SC2016 # for the shell inside
load ../helpers
load ../runs
load machine

no_cgroup_is_left() { ! find /sys/fs/cgroup -name 'pinwrap*' | grep .; }

as_root_in_delegated() { systemd-run --quiet --scope -p Delegate=yes "$@"; }
as_root_from_login() { runuser --preserve-environment -u root -- env "PATH=$PATH" "$@"; }

# limits_by_cgroup PLACE...: from there, the kernel itself holds a run to its memory.
limits_by_cgroup() {
	run -124 "$@" pinwrap run --report "$T/report" --set limits.cgroup=require --memory 32M ./hog private 100
	assert_lacks "$output" 'done'
	assert_report '[.limit, .memory_source, (.peak_memory_bytes / 1048576 | round)]' '["memory","cgroup",32]'
	eventually no_cgroup_is_left
}

# only_samples PLACE...
only_samples() {
	run -124 "$@" pinwrap run --report "$T/report" --memory 32M ./hog private 100 30
	assert_report '[.limit, .memory_source]' '["memory","sampling"]'
	run -125 "$@" pinwrap run --set limits.cgroup=require touch started
	assert_contains "$output" '[sandbox-unavailable]'
	assert_contains "$output" 'Delegate=yes'
	[[ ! -e started ]]
}

@test "an ordinary login gets a cgroup" {
	assert_contains "$(from_login cat /proc/self/cgroup)" /user-1000.slice/session-
	limits_by_cgroup from_login
}

@test "so does a scope of the user's service manager, as a desktop's terminal is" {
	limits_by_cgroup from_user_scope sh -c '"$@"; exit' sh
}

@test "so does the only process of a delegated cgroup" {
	limits_by_cgroup alone_in_delegated
	limits_by_cgroup from_user_scope -p Delegate=yes
}

@test "the network helper is no obstacle to that" {
	alone_in_delegated pinwrap run --set limits.cgroup=require --allow a.invalid true
	from_login pinwrap run --set limits.cgroup=require --allow a.invalid true
}

@test "so does a runner's child in a delegated cgroup" {
	limits_by_cgroup from_runner
}

@test "so does root, from a login and by delegation" {
	chown -R root "$T"
	limits_by_cgroup as_root_from_login
	limits_by_cgroup as_root_in_delegated
}

@test "without delegation, a user and root sample, and cgroup = require refuses" {
	only_samples from_scope
	chown -R root "$T"
	only_samples env
}

@test "a run never leaves a cgroup that limits its caller" {
	only_samples from_user_scope -p MemoryMax=1G sh -c '"$@"; exit' sh
}

@test "a run that needs no cgroup, or has cgroup = off, stays where it was started" {
	for options in --timeout=100 '--memory=1G --set=limits.cgroup=off'; do
		# shellcheck disable=SC2086 # several words
		run -0 from_login pinwrap run $options --ro /sys/fs/cgroup:/cgroups find /cgroups -name 'pinwrap*'
		assert_equal "$output" ''
	done
}

@test "the cgroup counts CPU time that no process is credited with" {
	from_runner pinwrap run --report "$T/report" sh -c 'for i in $(seq 100); do ./hog unreaped 5; done'
	assert_report '[.memory_source, .cpu_seconds >= 0.5]' '["cgroup",true]'
}

@test "the kernel refuses root the process that is one too many" {
	chown -R root "$T"
	run -124 as_root_in_delegated pinwrap run --report "$T/report" --set limits.processes=3 \
		sh -c 'for i in 1 2 3; do sleep 100 & touch forked-$i; done'
	assert_report '[.limit, .memory_source]' '["processes","cgroup"]'
	[[ ! -e forked-3 ]]
}

@test "swap is no way round the memory limit" {
	head -c 200M /dev/zero >/var/tmp/swap
	chmod 600 /var/tmp/swap
	mkswap /var/tmp/swap
	swapon /var/tmp/swap
	limits_by_cgroup from_runner
	swapoff /var/tmp/swap
}

@test "reading more than the memory limit is not reaching it" {
	head -c 100M /dev/zero >large
	sync large
	dd if=large iflag=nocache count=0
	from_runner pinwrap run --set limits.cgroup=require --memory 32M dd if=large of=/dev/null bs=1M
}

@test "after kill -9 in a login, no process and no cgroup is left" {
	from_login sh -c 'echo $$ >pid; exec "$@"' sh \
		pinwrap run --set limits.cgroup=require sh -c "setsid $MARKED_SLEEP & wait" 3>&- &
	eventually marked_process_runs
	run -1 no_cgroup_is_left
	kill -KILL "$(<pid)"
	eventually no_marked_process
	eventually no_cgroup_is_left
}

@test "after kill -9 under a runner, the next run removes the cgroup, and not a living run's" {
	from_runner bash -ec '
		top=/sys/fs/cgroup$(dirname "$(cut -d: -f3 /proc/self/cgroup)")
		count() { find "$top" -name "pinwrap*" | wc -l; }
		for name in killed living; do
			pinwrap run --memory 1G sh -c "touch $name; exec sleep 500" &
			declare "$name=$!"
			until [[ -e $name ]]; do sleep 0.1; done
		done
		kill -KILL "$killed"
		until grep -q "populated 0" "$top/pinwrap.$killed".*/cgroup.events; do sleep 0.1; done
		count >counts
		pinwrap run --memory 1G true
		count >>counts
		kill "$living"
		wait
		count >>counts' 3>&-
	assert_equal "$(xargs <counts)" '2 1 0'
}

@test "many runs at once each get a cgroup, and leave none" {
	from_runner bash -ec 'seq 48 | xargs -P 16 -I{} pinwrap run --memory 64M --report report-{} true
		find /sys/fs/cgroup -name "pinwrap*" >left'
	assert_equal "$(<left)" ''
	assert_equal "$(jq -r '.status + " " + .memory_source' report-* | uniq -c | xargs)" '48 exited cgroup'
}
