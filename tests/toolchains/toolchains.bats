#!/usr/bin/env bats
# The real tools under their profiles. There is only loopback, with a registry of the tests' own.
# shellcheck disable=SC2016,SC2154 # scripts for the sandbox; bats' run sets stderr
# shellcheck disable=SC2030,SC2031 # a test changes what setup chose for itself alone

load ../helpers

PORT=4873
REGISTRY=http://127.0.0.1:$PORT
HIDDEN=()

setup() {
	[[ -d ${PINWRAP_TOOLCHAINS-} ]] || fail 'start this suite with "./dev test toolchains"'
	common_setup
	export HOME=$PINWRAP_TOOLCHAINS
	python3 "$BATS_TEST_DIRNAME/registry.py" "$PORT" 2>"$T/requests" 3>&- &
	SERVER=$!
	eventually curl -so /dev/null "$REGISTRY/ready"
}

teardown() {
	kill "$SERVER"
	wait "$SERVER" || true
	common_teardown
}

# as_outside PROFILE COMMAND...: it succeeds and prints the same, and pinwrap has nothing to say.
as_outside() {
	local outside
	outside=$("${@:2}")
	run -0 --separate-stderr pinwrap run -p "$1" "${HIDDEN[@]}" -- "${@:2}"
	assert_equal "$output" "$outside" && assert_lacks "$stderr" pinwrap:
}

# misses PROFILE FILE COMMAND...: pinwrap names that file of settings. From then on, as_outside
# follows the hint to do without it.
misses() {
	run -0 --separate-stderr pinwrap run -p "$1" -- "${@:3}"
	assert_contains "$stderr" "looked for $2, which stays out"
	assert_contains "$stderr" "use --hide $2;"
	HIDDEN=(--hide "$2")
}

# hinted PROFILE COMMAND...: without a profile, pinwrap names that one and nothing more.
hinted() {
	local said
	said=$(pinwrap run -- "${@:2}" 2>&1 >/dev/null) || true
	assert_equal "${said##*add: }" "-p $1"
}

# keeps_out PROFILE FILE...: the tests have put this token in each of those files.
TOKEN=s3cr3t-t0k3n
keeps_out() {
	assert_equal "$(grep -l "$TOKEN" "${@:2}" | xargs)" "${*:2}"
	run -0 pinwrap run -p "$1" -- sh -c 'grep -rsl -D skip "$0" ~ /.pinwrap; env | grep "$0"; echo searched' "$TOKEN"
	assert_equal "$output" searched
}

node_project() {
	echo '{"name": "app", "version": "1.0.0", "scripts": {"test": "node -e \"require(`warm`)\""}}' |
		tr '`' "'" >package.json
	echo "registry=$REGISTRY/" >.npmrc
	echo "//registry.test/:_authToken=$TOKEN" >~/.npmrc
}

@test "standalone pnpm runs scripts, installs from its store, and adds to what the host installed" {
	export PNPM_HOME=~/.local/share/pnpm
	PATH=$PNPM_HOME:$PATH
	node_project
	pnpm add warm
	hinted node pnpm --version
	as_outside node pnpm --version
	as_outside node pnpm --silent test
	as_outside node pnpm store path
	pinwrap run -p node --forward "$PORT" -- pnpm add cold
	assert_equal "$(node -e 'require("cold")')" cold

	pnpm remove cold
	rm -r node_modules
	pinwrap run -p node -- pnpm install --offline
	assert_equal "$(pnpm --silent test)" warm
	assert_equal "$(find . -name .pnpm-store)" ''
	keeps_out node ~/.npmrc
}

@test "bun runs scripts, and installs from its cache" {
	export BUN_INSTALL=~/.bun
	PATH=$BUN_INSTALL/bin:$PATH
	node_project
	printf '[install.scopes]\nown = { token = "%s", url = "%s" }\n' "$TOKEN" "$REGISTRY" >~/.bunfig.toml
	bun add warm
	hinted node bun --version
	as_outside node bun run --silent test
	rm -r node_modules
	pinwrap run -p node -- bun install --frozen-lockfile
	assert_equal "$(bun run --silent test)" warm
	pinwrap run -p node --forward "$PORT" -- bun add cold
	assert_equal "$(bun -e 'require("cold")')" cold
	keeps_out node ~/.npmrc ~/.bunfig.toml
}

@test "uv runs a project, and syncs it from its cache" {
	PATH=~/.local/bin:$PATH
	mkdir -p ~/.config/uv
	echo "# $TOKEN" >~/.config/uv/uv.toml
	uv init --quiet --bare --name app --python /usr/bin/python3
	printf '[[tool.uv.index]]\nurl = "%s/simple"\ndefault = true\n' "$REGISTRY" >>pyproject.toml
	uv add warm
	hinted python uv --version
	misses python ~/.config/uv/uv.toml uv run --offline python -m warm
	as_outside python uv run --offline python -m warm
	rm -r .venv
	pinwrap run -p python -- uv sync --offline
	assert_equal "$(.venv/bin/python -m warm)" warm
	pinwrap run -p python --forward "$PORT" -- uv add cold
	assert_equal "$(.venv/bin/python -m cold)" cold
	keeps_out python ~/.config/uv/uv.toml
}

@test "mise's shims pick the global version and a trusted project's, without the global [env]" {
	PATH=~/.local/share/mise/shims:~/.local/bin:$PATH
	mkdir -p ~/.config/mise
	printf '[env]\nAPI_TOKEN = "%s"\n\n[tools]\nnode = "22"\n' "$TOKEN" >~/.config/mise/config.toml
	assert_contains "$(node --version)" v22.
	assert_equal "$(node -p process.env.API_TOKEN)" "$TOKEN"
	hinted mise node --version
	as_outside mise node --version
	as_outside node sh -c 'npm exec --call "node --version"'
	assert_equal "$(pinwrap run -p mise -- node -p process.env.API_TOKEN)" undefined
	keeps_out mise ~/.config/mise/config.toml

	printf '[tools]\nnode = "22"\n[env]\nSTAGE = "{{ 1 + 1 }}"\n' >mise.toml
	mise trust
	as_outside mise node -p process.env.STAGE
	assert_equal "$output" 2
}

@test "conda's active environment is the one inside, and conda runs in another" {
	echo "channel_alias: https://conda.test/t/$TOKEN" | tee ~/.condarc >~/miniforge3/.condarc
	eval "$(~/miniforge3/bin/conda shell.bash hook)"
	hinted conda python --version
	as_outside conda python -c 'import sys; print(sys.prefix)'
	misses conda ~/.condarc conda run -n work true
	as_outside conda conda run -n work sh -c 'command -v jq'
	conda activate work
	as_outside conda sh -c 'jq --version; echo $CONDA_PREFIX'
	as_outside conda conda list --export
	keeps_out conda ~/.condarc ~/miniforge3/.condarc
}

@test "pre-commit runs a hook from its cache, also for git commit" {
	PATH=~/.local/bin:$PATH
	git config --global user.name Tester
	git config --global user.email tester@example.test
	git init -q "$T/hooks"
	echo '[{id: no-tabs, name: no tabs, language: script, entry: check}]' >"$T/hooks/.pre-commit-hooks.yaml"
	printf '#!/bin/sh\n! grep -l "\t" "$@"\n' >"$T/hooks/check"
	chmod +x "$T/hooks/check"
	git -C "$T/hooks" add -A
	git -C "$T/hooks" commit -qm hook
	git init -q
	echo "repos: [{repo: $T/hooks, rev: $(git -C "$T/hooks" rev-parse HEAD), hooks: [{id: no-tabs}]}]" \
		>.pre-commit-config.yaml
	echo first >notes
	git add -A
	pre-commit install --install-hooks
	echo "$TOKEN" >notes
	git commit -qm first
	git checkout notes

	hinted pre-commit pre-commit --version
	as_outside pre-commit pre-commit run --all-files
	echo second >notes
	pinwrap run -p pre-commit -- git commit -qam second
	printf '\tthird\n' >notes
	run -1 pinwrap run -p pre-commit -- git commit -qam third
	assert_contains "$output" 'no tabs'
	assert_equal "$(git log --format=%s | xargs)" 'second first'
	keeps_out pre-commit ~/.cache/pre-commit/patch*
}

@test "Playwright finds its browser, and clicks in a page" {
	mkdir -p node_modules ~/.cache/ms-playwright/mcp-chrome-1a2b
	echo "$TOKEN" >~/.cache/ms-playwright/mcp-chrome-1a2b/Cookies
	cp -r ~/.npm-global/lib/node_modules/playwright-core node_modules
	cat >click.mjs <<-'END'
		import { chromium } from 'playwright-core'
		const browser = await chromium.launch({ channel: 'chromium' })
		const page = await browser.newPage()
		await page.setContent('<button onclick="this.textContent = 6 * 7">go</button>')
		await page.click('button')
		console.log(await page.textContent('button'))
		await browser.close()
	END
	run -1 pinwrap run -p node -- node click.mjs
	assert_contains "$output" "Executable doesn't exist"
	as_outside playwright node click.mjs
	assert_equal "$output" 42
	keeps_out playwright ~/.cache/ms-playwright/mcp-chrome-1a2b/Cookies
}

@test "Debian's php and R have their defaults, whatever starts them" {
	as_outside default php -m
	assert_contains "$output" tokenizer
	as_outside default php -r 'echo ini_get("memory_limit"), php_ini_loaded_file();'
	as_outside default Rscript -e 'cat(sd(1:3), getOption("repos"), Sys.getenv("R_PAPERSIZE"))'
	printf 'all:\n\t@php -m; Rscript -e "cat(search())"\n' >Makefile
	as_outside system python3 -c 'import os; os.system("php -m")'
	as_outside default make
	assert_contains "$output" package:stats
}
