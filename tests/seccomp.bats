#!/usr/bin/env bats
# The system call filter, by the real calls. Their arguments are such that none has an effect.
load helpers

# gives RESULT 'CALL ARGUMENT...' [OPTION...]
gives() {
	local words
	read -ra words <<<"$2"
	assert_equal "$2: $(pinwrap run --ro "$BUILD/tests/probe:/probe" "${@:3}" /probe "${words[@]}")" \
		"$2: $1"
}

# gives_other RESULT 'CALL ARGUMENT...' [OPTION...]: the kernel answers, and not with that.
gives_other() {
	local words
	read -ra words <<<"$2"
	run -0 pinwrap run --ro "$BUILD/tests/probe:/probe" "${@:3}" /probe "${words[@]}"
	assert_lacks "$2: $output" ": $1"
}

needs_32_bits() {
	[[ $(probe --32 getpid 2>&1) == ok ]] || skip "this machine runs no 32-bit x86 code"
}

@test "ordinary calls work, and the command and the init are both filtered" {
	gives ok getpid
	gives ok 'uname @'
	gives EBADF 'read -1'
	gives ok 'ptrace 0'
	assert_equal "$(pinwrap run grep -hE '^(Seccomp|NoNewPrivs):' /proc/{1,self}/status | xargs)" \
		'NoNewPrivs: 1 Seccomp: 2 NoNewPrivs: 1 Seccomp: 2'
}

@test "each call that is refused gives EPERM" {
	local call
	for call in mount umount2 pivot_root chroot fsopen fsconfig fsmount fspick move_mount open_tree \
		mount_setattr unshare setns sethostname setdomainname bpf add_key keyctl request_key \
		io_uring_setup io_uring_enter io_uring_register userfaultfd perf_event_open init_module \
		finit_module delete_module kexec_load kexec_file_load fanotify_init fanotify_mark \
		migrate_pages move_pages open_by_handle_at quotactl acct swapon swapoff reboot syslog \
		settimeofday clock_settime; do
		gives EPERM "$call -1 -1 -1 -1 -1"
	done
}

@test "allow lets a call through to the kernel, and no other with it" {
	local call
	for call in add_key keyctl request_key io_uring_enter io_uring_register setns move_pages \
		mount umount2 chroot unshare fsconfig mount_setattr settimeofday clock_settime; do
		gives_other EPERM "$call -1 -1 -1 -1 -1" --set "seccomp.allow=$call"
	done
	gives EPERM 'add_key -1' --set seccomp.allow=keyctl
}

@test "clone3 and unknown calls give ENOSYS" {
	assert_equal "$(probe clone3)" EINVAL
	gives ENOSYS clone3
	gives ENOSYS 1000
	gives ENOSYS -1
	if [[ $(uname -m) == x86_64 ]]; then
		assert_equal "$(probe ustat)" EINVAL
		gives ENOSYS ustat
	fi
}

@test "calls that are newer than libseccomp are sorted too" {
	local fchmodat2=452 mseal=462 lsm_set_self_attr=460 open_tree_attr=467
	gives "$(probe $fchmodat2 -1)" "$fchmodat2 -1"
	gives "$(probe $mseal)" $mseal
	gives EPERM $mseal --set seccomp.deny=mseal
	gives EPERM $lsm_set_self_attr
	gives EPERM "$open_tree_attr -1"
	gives_other EPERM "$open_tree_attr -1" --set seccomp.nested-sandboxes=yes
}

@test "clone works, but with no flag for a new namespace" {
	local flag sigchld=17 invalid=0x10000 # CLONE_THREAD alone
	gives ok "clone $sigchld"
	gives EINVAL "clone $invalid"
	for flag in 0x20000 0x2000000 0x4000000 0x8000000 0x10000000 0x20000000 0x40000000; do
		gives EPERM "clone $((flag | invalid))"
		gives EPERM "clone $((flag | invalid))" --set seccomp.allow=clone
		gives EINVAL "clone $((flag | invalid))" --set seccomp.nested-sandboxes=yes
	done
}

@test "TIOCSTI and TIOCLINUX are refused, whatever the upper bits and the policy" {
	local request tcgets=0x5401
	gives EBADF "ioctl -1 $tcgets"
	for request in 0x5412 0x541c 0x100005412 0x7fffffff0000541c; do
		gives EPERM "ioctl -1 $request"
		gives EPERM "ioctl -1 $request" --set seccomp.allow=ioctl --set seccomp.nested-sandboxes=yes
	done
}

@test "sockets are Unix, IP or netlink, and allow adds a family" {
	local family packet=17 invalid=0x10000
	gives ok 'socket 1 1'
	gives ok 'socket 2 1'
	gives ok 'socket 16 3'
	gives ok 'socketpair 1 1 0 @'
	# The kernel looks at the type's flags first, so EINVAL shows that the filter let a call pass.
	gives EINVAL "socket 10 $invalid"
	for family in 0 3 9 11 15 $packet 38 40 44 1000 $((1 << 32 | packet)); do
		gives EAFNOSUPPORT "socket $family $invalid"
		gives EAFNOSUPPORT "socketpair $family $invalid"
	done
	gives EINVAL "socket 40 $invalid" --set seccomp.allow=AF_VSOCK
	gives EAFNOSUPPORT "socket 38 $invalid" --set seccomp.allow=AF_VSOCK
}

@test "deny refuses a call or a family, and spares the init" {
	gives EPERM 'ptrace 0' --set seccomp.deny=ptrace
	gives ok getpid --set seccomp.deny=ptrace
	gives EAFNOSUPPORT 'socket 2 1' --set seccomp.deny=AF_INET
	gives EAFNOSUPPORT "socket $((1 << 32 | 2)) 1" --set seccomp.deny=AF_INET
	gives ok 'socket 1 1' --set seccomp.deny=AF_INET
	gives EPERM 'clone 17' --set 'seccomp.deny=clone wait4 waitid sendmsg recvmsg kill'
}

@test "a name that is unknown or can't be denied is refused" {
	refused policy-value run --set seccomp.deny=ptarce true
	assert_contains "$output" 'did you mean "ptrace"'
	refused policy-value check --set seccomp.allow=AF_VSOK
	assert_contains "$output" 'did you mean "AF_VSOCK"'
	refused policy-value run --set seccomp.deny=execve true
}

@test "with nested-sandboxes, namespaces can be made and the rest stays refused" {
	run ! pinwrap run unshare --user --net true
	pinwrap run --set seccomp.nested-sandboxes=yes unshare --user --net true
	gives EINVAL clone3 --set seccomp.nested-sandboxes=yes
	gives EPERM 'keyctl -1' --set seccomp.nested-sandboxes=yes
}

@test "with nested-sandboxes, bwrap starts inside" {
	! is_root || skip "the kernel maps root into a user namespace only with CAP_SETFCAP"
	run -0 pinwrap run --set seccomp.nested-sandboxes=yes \
		bwrap --unshare-user --unshare-net --ro-bind / / --tmpfs /tmp echo nested
	assert_equal "$output" nested
}

@test "allowing unshare alone still makes no user namespace" {
	gives ENOSPC 'unshare 0x10000000' --set seccomp.allow=unshare
	gives ok 'unshare 0x10000000' --set seccomp.nested-sandboxes=yes
}

@test "a 32-bit or x32 call ends the process" {
	needs_32_bits
	run -159 pinwrap run --ro "$BUILD/tests/probe:/probe" /probe --32 getpid
	run -159 pinwrap run --ro "$BUILD/tests/probe:/probe" /probe $((0x40000000 | 39))
	run -159 pinwrap run --ro "$BUILD/tests/probe:/probe" --set seccomp.multiarch=yes \
		/probe $((0x40000000 | 39))
}

@test "with multiarch, 32-bit calls are held to the same rules" {
	needs_32_bits
	local on=(--set seccomp.multiarch=yes) socket=359
	gives ok '--32 getuid32' "${on[@]}"
	gives ok "--32 $socket 1 1" "${on[@]}"
	gives EPERM '--32 keyctl -1' "${on[@]}"
	gives EPERM '--32 ioctl -1 0x5412' "${on[@]}"
	gives EPERM '--32 clone 0x10010000' "${on[@]}"
	gives EAFNOSUPPORT "--32 $socket 40 0x10000" "${on[@]}"
	gives EPERM '--32 getuid32' "${on[@]}" --set seccomp.deny=getuid
	gives EPERM 'keyctl -1' "${on[@]}"
}

@test "socketcall hides the family, so it makes sockets only if it is allowed by name" {
	needs_32_bits
	gives EAFNOSUPPORT '--32 socketcall 1' --set seccomp.multiarch=yes
	gives EFAULT '--32 socketcall 1' --set seccomp.multiarch=yes --set seccomp.allow=socketcall
}
