#!/usr/bin/env bats
# The profiles for toolchains and agents, on homes that are laid out as the real installers do.
# shellcheck disable=SC2016,SC2154 # scripts for the sandbox; bats' run sets stderr
# shellcheck disable=SC2030,SC2031 # a test changes what setup chose for itself alone

load helpers
load tools

PROFILES=(mise asdf node python rust go java conda pre-commit playwright gpu agent claude codex gemini
	opencode instructions)

setup() {
	common_setup
	unset "${!NVM_@}" "${!FNM_@}" "${!PYENV_@}" "${!CARGO_@}" "${!RUSTUP_@}" "${!SDKMAN_@}" \
		"${!ANTHROPIC_@}" "${!OPENAI_@}" "${!GOOGLE_@}" GOROOT JAVA_HOME "${!MISE_@}" "${!ASDF_@}" \
		"${!CONDA_@}" "${!MAMBA_@}" PNPM_HOME BUN_INSTALL PRE_COMMIT_HOME PLAYWRIGHT_BROWSERS_PATH
}

# brings_in PROFILE COMMAND OUTPUT: "not found" names the profile, and that makes it work.
brings_in() {
	run -127 pinwrap run -- "$(command -v "$2")"
	assert_contains "$output" "-p $1"
	run -0 pinwrap run -p "$1" -- "$2"
	assert_equal "$output" "$3"
	run ! pinwrap run -p "$1" -- sh -c 'echo >>"$(command -v "$1")"' - "$2"
	assert_contains "$output" "Read-only"
}

@test "all profiles run without a word, alone and together, in an empty home and project" {
	for profile in "${PROFILES[@]}"; do
		assert_equal "$(pinwrap run -p "$profile" -- echo ran 2>&1)" ran
	done
	assert_equal "$(pinwrap run "${PROFILES[@]/#/--policy=}" -- echo ran 2>&1)" ran
	assert_equal "$(find . ~ -mindepth 1 -maxdepth 1)" "$HOME/.local"
}

@test "they run in an odd home: dangling links, files for directories, variables at the defaults" {
	ln -s nowhere ~/.nvm
	put ~/.npm
	put ~/.pyenv/version
	mkdir -p ~/.cargo/bin ~/.rustup
	export NVM_DIR=~/.nvm PYENV_ROOT=~/.pyenv CARGO_HOME=~/.cargo RUSTUP_HOME=~/.rustup/
	export JAVA_HOME=/usr/lib/jvm/default-java GOROOT=/usr
	assert_equal "$(pinwrap run "${PROFILES[@]/#/--policy=}" -- echo ran 2>&1)" ran
}

@test "node from nvm is the version that the host's PATH picks" {
	for version in 18 20 22; do
		tool ~/.nvm/versions/node/v$version/bin/node "echo v$version"
	done
	PATH=~/.nvm/versions/node/v20/bin:$PATH brings_in node node v20
}

@test "python from pyenv works through its shim" {
	put ~/.pyenv/version 3.12
	tool ~/.pyenv/versions/3.12/bin/python 'echo 3.12'
	tool ~/.pyenv/versions/3.13/bin/python 'echo 3.13'
	tool ~/.pyenv/shims/python \
		'exec ~/.pyenv/versions/"${PYENV_VERSION:-$(cat ~/.pyenv/version)}"/bin/python'
	PATH=~/.pyenv/shims:$PATH
	brings_in python python 3.12
	PYENV_VERSION=3.13 brings_in python python 3.13
}

@test "uv and its Python come in, and the rest of ~/.local/bin does not" {
	tool ~/.local/bin/uv 'echo uv'
	tool ~/.local/bin/deploy 'echo token'
	tool ~/.local/share/uv/python/cpython-3.99/bin/python3.99 'readlink -f "$0"'
	ln -s ~/.local/share/uv/python/cpython-3.99/bin/python3.99 ~/.local/bin
	PATH=~/.local/bin:$PATH
	brings_in python python3.99 ~/.local/share/uv/python/cpython-3.99/bin/python3.99
	assert_equal "$(pinwrap run -p python -- sh -c 'uv; ls ~/.local/bin' | xargs)" "uv python3.99 uv"
}

@test "cargo from rustup works, also from a RUSTUP_HOME of the user's choice" {
	tool ~/.cargo/bin/rustup 'exec "${RUSTUP_HOME:-$HOME/.rustup}/toolchains/stable/bin/${0##*/}"'
	ln -s rustup ~/.cargo/bin/cargo
	tool ~/.rustup/toolchains/stable/bin/cargo 'echo stable'
	tool "$T/rustup/toolchains/stable/bin/cargo" 'echo moved'
	PATH=~/.cargo/bin:$PATH
	brings_in rust cargo stable
	RUSTUP_HOME=$T/rustup brings_in rust cargo moved
}

@test "go from ~/sdk and java from SDKMAN! work" {
	tool ~/sdk/go1.99/bin/go 'echo go1.99'
	PATH=~/sdk/go1.99/bin:$PATH brings_in go go go1.99
	tool ~/.sdkman/candidates/java/99/bin/java 'ls "$JAVA_HOME"'
	ln -s ~/.sdkman/candidates/java/99 ~/.sdkman/candidates/java/current
	export JAVA_HOME=~/.sdkman/candidates/java/current
	PATH=$JAVA_HOME/bin:$PATH brings_in java java bin
}

@test "standalone pnpm and bun work, also from directories of the user's choice" {
	tool ~/.local/share/pnpm/pnpm 'echo pnpm'
	tool ~/.bun/bin/bun 'echo bun'
	PATH=~/.local/share/pnpm:$PATH brings_in node pnpm pnpm
	PATH=~/.bun/bin:$PATH brings_in node bun bun
	tool "$T/pnpm/pnpm" 'echo moved'
	PNPM_HOME=$T/pnpm PATH=$T/pnpm:$PATH brings_in node pnpm moved
}

@test "asdf's shims find asdf and the user's choice of version, under a language's profile too" {
	tool ~/.asdf/shims/lang 'exec asdf exec lang "$@"'
	tool ~/.local/bin/asdf 'read -r name version <~/.tool-versions
		exec ~/.asdf/installs/$name/${ASDF_LANG_VERSION:-$version}/bin/$2'
	tool ~/.asdf/installs/lang/1/bin/lang 'echo 1'
	tool ~/.asdf/installs/lang/2/bin/lang 'echo 2'
	put ~/.tool-versions 'lang 1'
	PATH=~/.asdf/shims:~/.local/bin:$PATH
	brings_in asdf lang 1
	assert_equal "$(ASDF_LANG_VERSION=2 pinwrap run -p node lang)" 2
}

@test "mise's shims get the versions of its global configuration, and nothing else of it" {
	tool ~/.local/bin/mise 'grep -v "^#" "$MISE_SYSTEM_CONFIG_FILE" | xargs'
	mkdir -p ~/.local/share/mise/shims ~/.config/mise
	ln -s ~/.local/bin/mise ~/.local/share/mise/shims/lang
	cat >~/.config/mise/config.toml <<-'END'
		[env]
		KEY = "TOKEN"
		QUOTES = '"""' # '''
		[tasks.setup]
		run = """
		echo \"""
		[tools]
		KEY=TOKEN
		""""
		[tools] # TOKEN
		node = "22" # TOKEN
		python = ["3.12", "3.11"]
		"npm:@own/tool" = { version = "1.2", install_env = { KEY = "TOKEN" } }
		[settings]
		github_token = "TOKEN"
		idiomatic_version_file_enable_tools = ["node"]
	END
	PATH=~/.local/share/mise/shims:$PATH
	run -127 pinwrap run lang
	assert_contains "$output" '-p mise'
	run -0 pinwrap run -p mise lang
	assert_equal "$output" \
		'[tools] node = 22 python = [3.12, 3.11] npm:@own/tool = 1.2 [settings] idiomatic_version_file_enable_tools = [node]'

	printf '[tools]\nnode = "22"\n"cargo:https://me:TOKEN@git.test/tool" = "1"\n' >~/.config/mise/config.toml
	run -0 pinwrap run -p mise lang
	assert_contains "${lines[0]}" 'config.toml:3 is no plain choice'
	assert_equal "${lines[1]}" '[tools] node = 22'
}

@test "conda's environments work, in the usual places and where one is active" {
	tool ~/miniconda3/envs/work/bin/lang 'echo usual'
	PATH=~/miniconda3/envs/work/bin:$PATH brings_in conda lang usual
	tool "$T/env/bin/lang" 'echo "$CONDA_PREFIX"'
	CONDA_PREFIX=$T/env PATH=$T/env/bin:$PATH brings_in conda lang "$T/env"
}

@test "pre-commit from pipx has its hooks, and Playwright its browsers" {
	tool ~/.local/share/pipx/venvs/pre-commit/bin/pre-commit 'cat ~/.cache/pre-commit/repo1/hook'
	put ~/.cache/pre-commit/repo1/hook cached
	mkdir ~/.local/bin
	ln -s ~/.local/share/pipx/venvs/pre-commit/bin/pre-commit ~/.local/bin
	PATH=~/.local/bin:$PATH brings_in pre-commit pre-commit cached
	mkdir -p ~/.cache/ms-playwright/{chromium-1,chromium_headless_shell-1,firefox-2,webkit-3,mcp-chrome-4f}
	assert_equal "$(pinwrap run -p playwright ls ~/.cache/ms-playwright | xargs)" \
		'chromium-1 chromium_headless_shell-1 firefox-2 webkit-3'
}

@test "a user's profile takes the name of a new built-in one, but not its place in another" {
	put ~/.config/pinwrap/mise.ini $'[env]\nset = MARK=own'
	tool ~/.local/share/mise/installs/lang/1/bin/lang 'echo "ran$MARK"'
	PATH=~/.local/share/mise/installs/lang/1/bin:$PATH
	assert_equal "$(pinwrap run -p mise printenv MARK)" own
	run -127 pinwrap run -p mise lang
	brings_in node lang ran
}

@test "of ~/.npmrc and go's settings, what shapes a build comes in, and nothing else" {
	put ~/.npmrc $'//r.test/:_authToken=TOKEN\n ignore-scripts = true ; TOKEN\nregistry=https://TOKEN@r.test'
	put ~/.config/go/env $'GOPROXY=https://TOKEN@r.test\nGOFLAGS=-tags=own'
	local both=(-p node -p go -- sh -c 'cat ~/.npmrc ~/.config/go/env 2>/dev/null | xargs')
	assert_equal "$(pinwrap run "${both[@]}")" 'ignore-scripts = true GOFLAGS=-tags=own'
	assert_equal "$(pinwrap run --hide ~/.npmrc "${both[@]}")" GOFLAGS=-tags=own
	assert_equal "$(pinwrap run "${both[@]:2}")" GOFLAGS=-tags=own
	assert_contains "$(pinwrap run --ro ~/.npmrc "${both[@]}")" _authToken
	assert_equal "$(pinwrap run -p node -- sh -c 'npm config set fund false; npm config get ignore-scripts')" true
	assert_lacks "$(<~/.npmrc)" fund
}

@test "the settings that a kept home lacks are named, until it has them" {
	put ~/.npmrc $'//r.test/:_authToken=TOKEN\nignore-scripts=true\nfund=false'
	put ~/.config/go/env GOFLAGS=-tags=own
	local kept=(-p node --home kept)
	run -0 pinwrap run "${kept[@]}" npm config set fund false
	assert_contains "$output" 'the kept home lacks your ignore-scripts, fund;'
	assert_equal "$(pinwrap run "${kept[@]}" --hide ~/.npmrc true 2>&1)" ''
	run -0 pinwrap run "${kept[@]}" npm config set ignore-scripts true
	assert_contains "$output" 'lacks your ignore-scripts;'
	assert_equal "$(pinwrap run "${kept[@]}" npm config get ignore-scripts 2>&1)" true
	assert_contains "$(pinwrap run -p go --home kept true 2>&1)" 'lacks your GOFLAGS;'
}

@test "settings that are too large to read are named" {
	head -c 300K /dev/zero | tr '\0' '\n' >~/.npmrc
	assert_contains "$(pinwrap run -p node true 2>&1)" '.npmrc is too large to read'
}

@test "a toolchain behind a link into a dotfiles directory works" {
	tool ~/dotfiles/nvm/versions/node/v20/bin/node 'echo linked'
	ln -s dotfiles/nvm ~/.nvm
	export NVM_DIR=~/.nvm
	PATH=~/.nvm/versions/node/v20/bin:$PATH brings_in node node linked
}

@test "a toolchain that lies in the workspace stays writable" {
	tool jdk/bin/java 'echo local'
	JAVA_HOME=$PWD/jdk pinwrap run -p java -- touch jdk/new
	[[ -e jdk/new ]]
}

@test "an agent commits under the name in a ~/.gitconfig that is a link" {
	put ~/dotfiles/gitconfig $'[user]\nname = Linked\nemail = linked@example.test'
	ln -s dotfiles/gitconfig ~/.gitconfig
	git init -q
	pinwrap run -p claude -- git commit -q --allow-empty -m first
	assert_equal "$(git log --format=%an)" Linked
}

@test "a cache is read and written inside, and the host's stays as it was" {
	bwrap --help | grep -q -- --tmp-overlay || skip "this bubblewrap has no overlays"
	for pair in node:.npm/_cacache python:.cache/pip python:.cache/uv rust:.cargo/registry \
		go:go/pkg/mod go:.cache/go-build java:.m2/repository node:.local/share/pnpm/store \
		node:.bun/install/cache pre-commit:.cache/pre-commit; do
		cache=$HOME/${pair#*:}
		put "$cache/entry" clean
		run pinwrap run -p "${pair%:*}" -- sh -ec \
			'cd "$1"; cat entry; echo poison | tee entry new' - "$cache"
		assert_equal "$output" $'clean\npoison'
		assert_equal "$(grep -r '' "$cache")" "$cache/entry:clean"
	done
}

@test "with a bubblewrap that has no overlays, a cache is attached, or else starts empty" {
	put ~/.npm/_cacache/entry
	tool "$T/old/bwrap" "case \"\$*\" in
		*overlay*) echo 'bwrap: Unknown option --overlay-src' >&2; exit 1 ;;
		--help) $(command -v bwrap) --help | grep -v overlay ;;
		--version) echo bubblewrap 0.10.0 ;;
		*) exec $(command -v bwrap) \"\$@\" ;;
		esac"
	PINWRAP_MOUNTS='' PATH=$T/old:$PATH run -0 pinwrap run -p node -- sh -c 'ls ~/.npm/_cacache'
	assert_equal "$output" entry
	PINWRAP_MOUNTS=bwrap PATH=$T/old:$PATH run -0 pinwrap run -p node -- sh -c \
		'mkdir -p ~/.npm/_cacache; ls ~/.npm/_cacache && echo listed'
	assert_equal "$output" listed
}

@test "no profile brings in a token" {
	for file in .npmrc .npm/_logs/last.log .nvm/versions/node/v20/etc/npmrc .config/pip/pip.conf \
		.pyenv/versions/3.12/pip.conf .pypirc .local/share/uv/credentials/credentials.toml \
		.cargo/{credentials,credentials.toml,config.toml} .config/go/env .netrc .m2/settings.xml \
		.gradle/gradle.properties .claude/.credentials.json .claude.json .codex/auth.json \
		.claude/settings.json .codex/config.toml .gemini/settings.json .config/opencode/opencode.json \
		.local/share/opencode/auth.json .gemini/oauth_creds.json .bunfig.toml .config/pnpm/rc .config/mise/config.toml \
		{.asdf/installs/nodejs,.local/share/mise/installs/node}/22/etc/npmrc .asdf/plugins/a/.git/config \
		{.,miniforge3,anaconda3/envs/a}/.condarc miniconda3/pkgs/urls.txt .conda/envs/a/conda-meta/state \
		.cache/pre-commit/patch1-2 .local/share/uv/tools/pre-commit/uv-receipt.toml; do
		put ~/"$file" TOKEN
	done
	put ~/.nvm/harmless TOKEN
	export NPM_TOKEN=TOKEN GOPROXY=TOKEN CARGO_REGISTRY_TOKEN=TOKEN PIP_INDEX_URL=TOKEN
	run pinwrap run "${PROFILES[@]/#/--policy=}" -- sh -c 'grep -rsl TOKEN ~; env | grep TOKEN'
	assert_equal "$output" ~/.nvm/harmless
}

@test "toolchain profiles open no network" {
	run -0 pinwrap run -p node -p python -p rust -p go -p java -p gpu -- cat /etc/resolv.conf
	assert_equal "$output" ""
	run -0 pinwrap run -p node -p python -p rust -p go -p java -p gpu -- \
		sh -c 'tail -qn +2 /proc/net/route /proc/net/tcp /proc/net/udp && echo listed'
	assert_equal "$output" listed
}

@test "agent keeps what the host would run read-only, and the rest writable" {
	guarded=(.vscode/tasks.json .idea/workspace.xml ./.mcp.json .claude/settings.json
		.codex/config.toml .gemini/settings.json .agents/skill ./.envrc ./.gitmodules
		./opencode.json ./opencode.jsonc .opencode/plugins/a.js .husky/pre-commit packages/web/.envrc)
	for file in "${guarded[@]}" src/main.c; do put "$file"; done
	write=(sh -c 'for file; do (echo >>"$file") 2>/dev/null && echo "$file"; done; true' -)
	assert_equal "$(pinwrap run -- "${write[@]}" "${guarded[@]}" | xargs)" "${guarded[*]}"
	assert_equal "$(pinwrap run -p agent -- "${write[@]}" "${guarded[@]}" src/main.c)" src/main.c
}

@test "agent takes a project whose configuration is a link, and reports one that appears" {
	put shared/agents/skill
	ln -s shared/agents .claude
	ln -s nowhere .envrc
	run -0 pinwrap run -p agent -- sh -c 'rm .claude; echo >.claude/skill; mkdir .vscode'
	assert_contains "$(grep pinwrap: <<<"$output")" .vscode
	assert_equal "$(cat .claude/skill)" content
}

@test "each agent has a kept home and keys of its own" {
	export ANTHROPIC_API_KEY=claude OPENAI_API_KEY=codex GEMINI_API_KEY=gemini
	for agent in claude codex gemini; do
		pinwrap run -p "$agent" -- sh -c \
			'echo $ANTHROPIC_API_KEY$OPENAI_API_KEY$GEMINI_API_KEY >>~/seen'
	done
	for agent in claude codex gemini; do
		assert_equal "$(pinwrap run -p "$agent" -- cat ~/seen)" "$agent"
	done
	[[ ! -e ~/seen ]]
}

@test "claude from its own installer is found, also after an update" {
	mkdir -p ~/.local/bin
	for version in 1 2; do
		tool ~/.local/share/claude/versions/$version "echo $version"
		ln -sf ~/.local/share/claude/versions/$version ~/.local/bin/claude
		PATH=~/.local/bin:$PATH brings_in claude claude $version
	done
}

@test "codex from its own installer is found, beside its helpers" {
	local standalone=~/.codex/packages/standalone
	tool $standalone/releases/1/bin/codex 'cat "$(dirname "$(readlink -f "$0")")/../helper"'
	put $standalone/releases/1/helper helped
	ln -s $standalone/releases/1 $standalone/current
	mkdir -p ~/.local/bin
	ln -s $standalone/current/bin/codex ~/.local/bin/codex
	PATH=~/.local/bin:$PATH brings_in codex codex helped
}

@test "opencode from its own installer is found" {
	tool ~/.opencode/bin/opencode 'echo installed'
	PATH=~/.opencode/bin:$PATH brings_in opencode opencode installed
}

@test "claude gets what a gateway needs besides its address" {
	export ANTHROPIC_CUSTOM_HEADERS='X-Team: a' ANTHROPIC_DEFAULT_OPUS_MODEL=large ANTHROPIC_OTHER=no
	assert_equal "$(pinwrap run -p claude env | grep ^ANTHROPIC_ | sort | xargs)" \
		'ANTHROPIC_CUSTOM_HEADERS=X-Team: a ANTHROPIC_DEFAULT_OPUS_MODEL=large'
}

@test "gemini reaches its region, and no host that takes uploads" {
	run -0 pinwrap explain -p gemini
	assert_lacks "$output" -aiplatform
	assert_lacks "$output" www.googleapis.com
	GOOGLE_CLOUD_LOCATION=europe-west4 run -0 pinwrap explain -p gemini
	assert_contains "$output" europe-west4-aiplatform.googleapis.com:443
}

@test "gemini is told to use its key only if it has both a key and a gateway" {
	local show=(pinwrap run -p gemini -- sh -c 'echo "${GEMINI_CLI_AUTH_OVERRIDE-unset}"')
	unset "${!GEMINI_@}"
	assert_equal "$(GEMINI_API_KEY=key "${show[@]}")" unset
	export GOOGLE_GEMINI_BASE_URL=https://gateway.test
	assert_equal "$("${show[@]}")" unset
	assert_equal "$(GEMINI_API_KEY=key "${show[@]}")" gemini-api-key
}

@test "two runs of claude share a kept home, but not the files that are named after a PID" {
	mkfifo written go
	pinwrap run -p claude -- sh -c 'mkdir -p ~/.claude/sessions; echo first | tee ~/.claude/shared \
		>~/.claude/sessions/$$.json; echo >written; read -r _ <go; cat ~/.claude/sessions/$$.json >seen' 3>&- &
	read -r <written
	run -0 pinwrap run -p claude -- sh -c 'ls ~/.claude/sessions; echo second >~/.claude/sessions/$$.json
		cat ~/.claude/shared'
	echo >go
	wait $!
	assert_equal "$output $(<seen)" 'first first'
}

@test "an NVIDIA driver without its node for CUDA is named, with the mend" {
	[[ ! -e /dev/nvidia-uvm ]] || skip 'this machine has that node'
	run -0 pinwrap run --set=mount.driver.{source=/dev/null,target=/dev/nvidiactl,mode=device} true
	assert_contains "$output" 'no /dev/nvidia-uvm yet, so CUDA will find no device; first run: nvidia-modprobe'
	assert_equal "$(pinwrap run true 2>&1)" ''
}
