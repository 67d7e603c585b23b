# Completes pinwrap. Commands and flags are read from its help.

# Not from "pinwrap list", which would finish or roll back an interrupted apply.
function __pinwrap_kept -a kind
    set -l state ~/.local/state
    test -n "$XDG_STATE_HOME"; and set state $XDG_STATE_HOME
    for path in $state/pinwrap/$kind/*/
        string match -rg '([^/]+)/$' -- $path
    end
end

# The indented lines that pinwrap prints, each a name and a text.
function __pinwrap_names
    env XDG_STATE_HOME=/nonexistent pinwrap $argv 2>/dev/null | string replace -rf '^  (\S+) *' '$1\t'
end

function __pinwrap_shortcuts
    command pinwrap --help 2>/dev/null | string replace -rf '^Profiles .*: ' '' | string split ' '
end

function __pinwrap_sandboxes
    command pinwrap ps 2>/dev/null | string match -r '^\S+'
end

# Prints the words from the first operand on. Fails while there is none, and options go on.
function __pinwrap_operands
    set -l words $argv
    while set -q words[1]
        if contains -- $words[1] $__pinwrap_valued
            set -e words[1]
        else if test $words[1] = --
            string join \n -- $words[2..]
            return 0
        else if not string match -q -- '-*' $words[1]
            string join \n -- $words
            return 0
        end
        set -e words[1]
    end
    return 1
end

function __pinwrap_lacks_name
    not __pinwrap_operands (commandline -opc)[3..] >/dev/null
end

# Prints what has been typed of the command that "run" or "exec" wraps. Fails before it.
function __pinwrap_wrapped
    set -l words (commandline -opc)[3..]
    __pinwrap_after exec; and set words (__pinwrap_operands $words)[2..]
    set words (__pinwrap_operands $words); or return
    string escape -- $words
    return 0
end

function __pinwrap_after -a command
    set -l words (commandline -opc)
    test "$words[2]" = "$command"
end

# The options of run may come first, and then a profile.
function __pinwrap_lacks_profile
    not __pinwrap_operands (commandline -opc)[2..] >/dev/null
end

function __pinwrap_complete_started
    set -l words (__pinwrap_operands (commandline -opc)[2..])
    contains -- "$words[1]" (__pinwrap_shortcuts); or return
    set words (string escape -- $words) (commandline -ct)
    complete -C "$words"
end

function __pinwrap_takes_flags -a command
    test $command = run; and __pinwrap_lacks_profile; and return
    __pinwrap_after $command; or return
    not contains $command run exec; or not __pinwrap_wrapped >/dev/null
end

function __pinwrap_complete_wrapped
    set -l words (__pinwrap_wrapped) (commandline -ct)
    string match -q -- '-*' $words[1]; or complete -C "$words"
end

function __pinwrap_add_flag -a command letter flag placeholder text
    set -l how -l $flag -d $text
    test -n "$letter"; and set -a how -s $letter
    switch $flag:$placeholder
        case '*:'
        case 'draft:*' '*:DRAFT'
            set -a how -xa '(__pinwrap_kept drafts)'
        case 'home:*'
            set -a how -xa '(__pinwrap_kept homes)'
        case 'git:*'
            set -a how -xa 'commit read-only open'
        case 'net:*'
            set -a how -xa 'none allowlist host'
        case '*:FILE_OR_PROFILE'
            set -a how -rFa '(__pinwrap_names list)'
        case '*:DIR'
            set -a how -xa '(__fish_complete_directories)'
        case '*:FILE' '*:PATH' '*:PATTERN' '*:SOURCE*'
            set -a how -rF
        case '*:NAME*VALUE*'
            set -a how -xa '(set -xn)'
        case '*'
            set -a how -x
    end
    test -n "$placeholder"; and contains $command run exec allow diff apply; and set -ga __pinwrap_valued --$flag -$letter
    complete -c pinwrap -n "__pinwrap_takes_flags $command" $how
end

function __pinwrap_add_command -a command
    set -l help (command pinwrap help $command)
    for line in $help
        string match -qr -- '^ +(-(?<letter>.), )?--(?<flag>[a-z-]+) (?<placeholder>[A-Z]\S*)? *(?<text>.*)' $line
        and __pinwrap_add_flag $command "$letter" $flag "$placeholder" $text
    end
    switch $help[1]
        case '*NAME*COMMAND*'
            complete -c pinwrap -n "__pinwrap_after $command; and __pinwrap_lacks_name" -a '(__pinwrap_sandboxes)'
            complete -c pinwrap -n "__pinwrap_after $command; and not __pinwrap_lacks_name" -a '(__pinwrap_complete_wrapped)'
        case '*NAME...*'
            complete -c pinwrap -n "__pinwrap_after $command" -a '(__pinwrap_sandboxes)'
        case '*] NAME *'
            complete -c pinwrap -n "__pinwrap_after $command; and __pinwrap_lacks_name" -a '(__pinwrap_sandboxes)'
        case '*COMMAND*'
            complete -c pinwrap -n "__pinwrap_after $command" -a '(__pinwrap_complete_wrapped)'
        case '*] DRAFT *'
            complete -c pinwrap -n "__pinwrap_after $command; and __pinwrap_lacks_name" -a '(__pinwrap_kept drafts)'
            complete -c pinwrap -n "__pinwrap_after $command; and not __pinwrap_lacks_name" -F
        case '*DRAFT*'
            complete -c pinwrap -n "__pinwrap_after $command" -a '(__pinwrap_kept drafts)'
        case '*PATH*' '*DEST*' '*FILE*'
            complete -c pinwrap -n "__pinwrap_after $command" -F
    end
end

complete -c pinwrap -f
complete -c pinwrap -n "__pinwrap_after ''; or __pinwrap_after help" -a '(__pinwrap_names --help)'
complete -c pinwrap -n "__pinwrap_lacks_profile; or __pinwrap_after help" -a '(__pinwrap_shortcuts)'
complete -c pinwrap -n 'not __pinwrap_lacks_profile' -a '(__pinwrap_complete_started)'
complete -c pinwrap -n "__pinwrap_after ''" -l version -d 'show the version'
for command in (__pinwrap_names --help | string split -f1 \t)
    __pinwrap_add_command $command
end
