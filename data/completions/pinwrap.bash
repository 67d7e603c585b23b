# Completes pinwrap, with bash-completion. Commands and flags are read from its help.

_pinwrap_offer() {
	mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -W "$*" -- "$cur")
}

# Not from "pinwrap list", which would finish or roll back an interrupted apply.
_pinwrap_kept() {
	local path
	for path in "${XDG_STATE_HOME:-$HOME/.local/state}/pinwrap/$1/$cur"*; do
		[[ ! -d $path ]] || COMPREPLY+=("${path##*/}")
	done
}

# _pinwrap_names ARGUMENTS...: the first words of the indented lines that pinwrap prints.
_pinwrap_names() {
	_pinwrap_offer "$(XDG_STATE_HOME=/nonexistent command pinwrap "$@" 2>/dev/null |
		sed -n 's/^  \([[:alnum:]._-]*\) .*/\1/p')"
}

_pinwrap_shortcuts() {
	command pinwrap --help 2>/dev/null | sed -n 's/^Profiles .*: //p'
}

_pinwrap_sandboxes() {
	_pinwrap_offer "$(command pinwrap ps 2>/dev/null | sed -n 's/^\([^ ][^ ]*\) .*/\1/p')"
}

# _pinwrap_value FLAG PLACEHOLDER
_pinwrap_value() {
	case $1:$2 in
	--draft:* | *:DRAFT) _pinwrap_kept drafts ;;
	--home:*) _pinwrap_kept homes ;;
	--git:*) _pinwrap_offer commit read-only open ;;
	--net:*) _pinwrap_offer none allowlist host ;;
	*:FILE_OR_PROFILE) _filedir ini; _pinwrap_names list ;;
	*:DIR) _filedir -d ;;
	*:FILE | *:PATH | *:PATTERN | *:SOURCE*) _filedir ;;
	*:NAME*VALUE*) _pinwrap_offer "$(compgen -e)" ;;
	esac
}

# _pinwrap_wrapped INDEX: the command at that word. Bash has split words at "=" and ":" too.
_pinwrap_wrapped() {
	local before offset
	printf -v before %s "${words[@]:0:$1}"
	for ((offset = 0; ${#before} > 0 && offset < COMP_CWORD; offset++)); do
		before=${before:${#COMP_WORDS[offset]}}
	done
	_command_offset "$offset"
}

# Fills `flags` and `placeholders` from `help`.
_pinwrap_read_flags() {
	local line
	while IFS= read -r line; do
		[[ $line =~ ^\ +((-.),\ )?(--[a-z-]+)\ ([[:upper:]][^ ]*)? ]] || continue
		flags+=("${BASH_REMATCH[3]}")
		placeholders[${BASH_REMATCH[3]}]=${BASH_REMATCH[4]}
		[[ ! ${BASH_REMATCH[2]} ]] || placeholders[${BASH_REMATCH[2]}]=${BASH_REMATCH[4]}
	done <<<"$help"
}

_pinwrap_arguments() {
	local help usage flags=() i=2 lacks_name=''
	local -A placeholders=()
	local name=${words[1]}
	[[ $name != -* ]] || name=run
	help=$(command pinwrap help "$name" 2>/dev/null) || return
	usage=${help%%$'\n'*}
	# The options of run may come first, and then a profile in the place of its command.
	if [[ ${words[1]} == -* || $usage == *'pinwrap [OPTIONS]'* ]]; then
		i=1 usage='PROFILE COMMAND'
	fi
	_pinwrap_read_flags
	[[ $usage != *'] NAME '* && $usage != *'] DRAFT '* ]] || lacks_name=1

	for (( ; i < cword; i++)); do
		case ${words[i]} in
		--) flags=() && ((++i)) && break ;;
		-*) [[ ! ${placeholders[${words[i]}]-} ]] || ((++i)) ;;
		*) if [[ $lacks_name ]]; then lacks_name=''; elif [[ $usage == *COMMAND* ]]; then break; fi ;;
		esac
	done

	if [[ $usage == *COMMAND* ]] && ((i < cword)); then
		_pinwrap_wrapped "$i"
	elif ((i > cword)) || [[ ${words[cword]} == --*=* ]]; then
		_pinwrap_value "$prev" "${placeholders[$prev]-}"
	elif [[ $cur == -* ]]; then
		_pinwrap_offer "${flags[@]}"
	elif [[ $lacks_name && $usage == *DRAFT* ]]; then
		_pinwrap_kept drafts
	elif [[ $lacks_name ]]; then
		_pinwrap_sandboxes
	else
		case $usage in
		PROFILE*) _pinwrap_offer "$(_pinwrap_shortcuts)" ;;
		*NAME...*) _pinwrap_sandboxes ;;
		*COMMAND*) _pinwrap_wrapped "$i" ;;
		*DRAFT...*) _pinwrap_kept drafts ;;
		*PATH* | *DEST* | *FILE*) _filedir ;;
		esac
	fi
}

_pinwrap() {
	# shellcheck disable=SC2034 # _init_completion sets split
	local cur prev words cword split
	_init_completion -s -n : || return

	if [[ $cword == 1 && ${words[1]} != -* || $cword == 2 && $prev == help ]]; then
		_pinwrap_names --help
		_pinwrap_offer "$(_pinwrap_shortcuts)"
	else
		[[ $cword != 1 || ${words[1]} == *=* ]] || _pinwrap_offer --version
		_pinwrap_arguments
	fi
}

complete -F _pinwrap pinwrap
