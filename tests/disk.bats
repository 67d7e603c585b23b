#!/usr/bin/env bats
# [limits] disk. Every writer here is bounded by itself.
# shellcheck disable=SC2016 # for the shell inside
load helpers
load mounts
load runs
load named
load image

setup() { common_setup; }

LIMITED=(--draft fix --set limits.disk=4M)

# passes SCRIPT, stays SCRIPT: in a new draft, over the limit and within it.
passes() { reaches disk "${LIMITED[@]}" sh -c "$1" && pinwrap discard fix; }
stays() { inside --report "$T/report" "${LIMITED[@]}" "$1" && assert_report .limit null && pinwrap discard fix; }

@test "what a draft holds at the end is judged, however quick the command is" {
	for _ in 1 2 3; do
		passes 'exec head -c 4500K /dev/zero >fill'
		assert_report '.judged.disk > 4194304' true
		stays 'exec head -c 3600K /dev/zero >fill'
		assert_report '.judged.disk / 1024 | . >= 3600 and . < 3700' true
	done
}

@test "a command that is over it is killed" {
	passes 'head -c 5M /dev/zero >fill; sleep 100'
	assert_report .signal 9
}

@test "blocks count, whoever has them: allocated, copied up, deleted or locked away" {
	head -c 5M /dev/urandom >lower
	passes 'fallocate -l 5M fill'
	passes 'echo >>lower'
	passes 'exec 3>fill; rm fill; head -c 5M /dev/zero >&3; sleep 100'
	passes 'mkdir -p a/b; exec 3>a/b/fill; chmod 0 a/b a; head -c 5M /dev/zero >&3'
	passes 'seq 5000 | xargs touch'
}

@test "holes, further links, the lower layer and /tmp do not" {
	head -c 5M /dev/urandom >lower
	stays 'truncate -s 1G sparse; head -c 3M /dev/zero >one; ln one two; exec 3<one 4<lower 5>/tmp/gone
		rm lower /tmp/gone; head -c 5M /dev/zero >&5; sleep 0.2'
	stays 'head -c 3M /dev/zero >one; exec 3<one 4<one; rm one; sleep 0.2'
}

@test "files that come and go during a scan are no failure" {
	stays 'for i in $(seq 60); do mkdir -p a/b/c/d; touch a/b/c/d/e a/f; mv a/b g; rm -r a g; done'
}

@test "only growth counts, so a draft that is over it can be continued" {
	inside --draft fix 'head -c 10M /dev/zero >old'
	inside "${LIMITED[@]}" 'head -c 3M /dev/zero >new'
	reaches disk "${LIMITED[@]}" sh -c 'head -c 5M /dev/zero >newer'
}

@test "an image's vanishing layer counts, together with a draft" {
	make_image "$T/image"
	local image=(--root "$T/image" --as-root --set limits.disk=4M)
	reaches disk "${image[@]}" sh -c 'mkdir -p /a/b; dd if=/dev/zero of=/a/b/fill bs=1M count=5; chmod 0 /a'
	reaches disk "${image[@]}" sh -c 'exec 3>/fill; rm /fill; dd if=/dev/zero bs=1M count=5 >&3; sleep 100'
	inside "${image[@]}" 'dd if=/dev/zero of=/fill bs=1M count=3; dd if=/dev/zero of=fill bs=1M count=3'
	reaches disk "${image[@]}" --draft fix sh -c 'dd if=/dev/zero of=/fill bs=1M count=3; dd if=/dev/zero of=fill bs=1M count=3'
}

@test "without a draft or an image there is nothing to count" {
	inside --report "$T/report" --set limits.disk=1M 'head -c 2M /dev/zero >fill'
	assert_report .judged '{"disk":0}'
}

@test "in a named sandbox the writer ends alone, and its files can be removed" {
	start "${LIMITED[@]}"
	pinwrap exec -d box sleep 1000
	for script in 'exec head -c 4500K /dev/zero >fill' 'head -c 5M /dev/zero >fill; sleep 100' \
		'exec fallocate -l 5M fill'; do
		run -124 pinwrap exec --report "$T/report" box sh -c "$script"
		assert_report .limit '"disk"'
		in_box 'test -s fill'
		in_box 'rm fill; head -c 3600K /dev/zero >fill; rm fill'
	done
	assert_equal "$(in_box 'pgrep -cx sleep')" 1
}

@test "no scanner outlives an owner that is killed" {
	start "${LIMITED[@]}"
	owner=$(owner_of box)
	scanner=$(pgrep -P "$owner" -x pinwrap)
	kill -KILL "$owner"
	eventually has_ended "$scanner"
}
