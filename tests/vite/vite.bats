#!/usr/bin/env bats
# Vite. Its dev server restarts whenever it sees .env change, and listens only inside the sandbox.
# shellcheck disable=SC2016 # scripts for the sandbox

load ../helpers
load ../mounts

setup() {
	[[ -d ${PINWRAP_VITE-} ]] || fail 'start this suite with "./dev test vite"'
	common_setup
	echo 'VITE_TOKEN=secret' >.env
	echo '<p>first</p><script type="module" src="/main.js"></script>' >index.html
	echo 'console.log(import.meta.env)' >main.js
	echo 'export default {}' >vite.config.mjs
}

teardown() {
	[[ ! -p $T/asks ]] || let_go
	common_teardown
}

serves() { answers "curl -s --max-time 10 127.0.0.1:5173/$1" "$2"; }
restarts() { grep -c 'restarting server' "$T/logs/vite"; }

stays_up() {
	mkdir "$T/logs"
	hold --ro "$PINWRAP_VITE" --rw "$T/logs" -e NO_COLOR=1
	ask "$PINWRAP_VITE/bin/vite --host 127.0.0.1 --strictPort >$T/logs/vite 2>&1 </dev/null &"
	eventually serves '' first || fail "$(<"$T/logs/vite")"
	serves main.js console.log
	assert_lacks "$(ask 'curl -s 127.0.0.1:5173/main.js')" secret

	# Once Vite has seen an edit, it has seen what was written before it.
	local round
	for round in 1 2 3 4 5; do
		ask 'for n in 1 2 3 4 5; do echo >/dev/null; sleep 0.1; done'
		echo "<p>round $round</p>" >>index.html
		eventually has_logged "$round" 'page reload index.html\|restarting server'
		eventually serves '' "round $round"
	done
	assert_equal "$(restarts)" 0 || fail "$(<"$T/logs/vite")"

	echo '// changed' >>vite.config.mjs
	eventually has_logged 1 'vite.config.mjs changed, restarting server'
}

# has_logged TIMES PATTERN
has_logged() { (($(grep -c "$2" "$T/logs/vite") >= $1)); }

@test "beside a hidden .env it serves pages, and no write to /dev/null restarts it" {
	attached
	stays_up
}

@test "so it does when the plan is spelled out" {
	spelled_out
	stays_up
}

# add_dependency NAME
add_dependency() {
	mkdir -p "node_modules/$1"
	echo "{ \"name\": \"$1\", \"version\": \"1.0.0\" }" >"node_modules/$1/package.json"
	echo "module.exports = '$1'" >"node_modules/$1/index.js"
	echo "import $1 from '$1'; console.log($1)" >>main.js
}

# serve_in_draft NAME [OPTIONS]: until it has met the imports of main.js.
serve_in_draft() {
	hold --draft "$@" --ro "$PINWRAP_VITE" --rw "$T/logs" -e NO_COLOR=1
	ask "$PINWRAP_VITE/bin/vite --host 127.0.0.1 --strictPort >$T/logs/vite 2>&1 </dev/null &"
	eventually serves main.js second || fail "$(<"$T/logs/vite")"
}

@test "in a draft it bundles a new dependency, for which it renames the directory of the old ones" {
	mkdir "$T/logs"
	echo '{}' >package.json
	add_dependency first
	pinwrap run --ro "$PINWRAP_VITE" "$PINWRAP_VITE/bin/vite" optimize
	add_dependency second

	serve_in_draft off --set seccomp.rename-directories=no
	eventually has_logged 1 EXDEV
	let_go
	serve_in_draft on
	eventually answers 'ls node_modules/.vite/deps' second.js || fail "$(<"$T/logs/vite")"
	assert_lacks "$(<"$T/logs/vite")" EXDEV
	[[ -f node_modules/.vite/deps/first.js && ! -e node_modules/.vite/deps/second.js ]]
}
