pinwrap(1)

# NAME

pinwrap - run a command in a sandbox that a short policy describes

# SYNOPSIS

*pinwrap run* [_OPTIONS_] [--] [_COMMAND_...]++
*pinwrap start* [_OPTIONS_] _NAME_++
*pinwrap exec* [_OPTIONS_] _NAME_ [--] [_COMMAND_...]++
*pinwrap ps* [_OPTIONS_]++
*pinwrap stop* [_OPTIONS_] _NAME_...++
*pinwrap cp* [_OPTIONS_] _SOURCE_ _DEST_++
*pinwrap allow* [_OPTIONS_] _NAME_ [_HOST_...]++
*pinwrap check* [_OPTIONS_]++
*pinwrap explain* [_OPTIONS_] [_PATH_...]++
*pinwrap trust* [_OPTIONS_] [_FILE_]++
*pinwrap doctor* [_OPTIONS_]++
*pinwrap digest* [_OPTIONS_] _PATH_++
*pinwrap freeze* [_OPTIONS_] _SOURCE_ _DEST_++
*pinwrap verify* [_OPTIONS_] _DEST_++
*pinwrap thaw* [_OPTIONS_] _DEST_ [_COPY_]++
*pinwrap diff* [_OPTIONS_] _DRAFT_ [_PATH_...]++
*pinwrap apply* [_OPTIONS_] _DRAFT_ [_PATH_...]++
*pinwrap discard* [_OPTIONS_] [_DRAFT_...]++
*pinwrap list* [_OPTIONS_]++
*pinwrap* [_RUN-OPTIONS_] _PROFILE_ [_ARGUMENTS_...]++
*pinwrap help* [_NAME_]++
*pinwrap --version*

# DESCRIPTION

pinwrap runs a command that you don't fully trust in a *bwrap*(1) sandbox. What
was checked is what gets mounted, and nothing else is there. If a part of the
policy can't be enforced, the command does not start. pinwrap needs no
privilege, and refuses to run setuid or with file capabilities.

With no policy, the command sees the system's programs read-only, an empty home,
and the current directory, called the workspace, writable. It has no network and
few variables. _.env_ files are hidden. Git can commit, but can't leave a hook or a
setting behind (see *GIT*). *pinwrap-policy*(5) tells how to change all that,
and *trust* makes a project's own policy apply without a flag.

A flag's value follows it after a space or an *=*, or directly after a letter.
Flags can't be abbreviated, and *--* ends them. Every command takes *-h* or
*--help*.

# COMMANDS

## run

Runs _COMMAND_ in the sandbox, or your shell if there is none. Options end at the
command, whose arguments arrive as they are: no shell reads them. pinwrap writes
nothing of its own to standard output, and nothing at all when all is well.

Started below the top of a repository, the command can't see that repository. A
line says so before the command if it is git or standard error is a terminal, and
else after a command that ends with git's status 128. *-r* brings the repository
in, and *-w .* silences the line.

When the command closes its input or its output, the other end of a pipe or a socket
sees that at once. Standard error stays open, for pinwrap's own messages.

Every signal that is sent to end a process, such as TERM, INT, HUP, ALRM or XCPU,
is passed on to the command. When one ends the run, output that nobody reads for
a second is dropped, and the run then counts as ended by that signal.

Setting the sandbox up may take 30 seconds, and waiting for another pinwrap's lock
on mount points 10. After that the run is refused.

*--name* _NAME_
	Names the sandbox, for *exec*, *cp*, *allow* and *stop*. The default is
	run-_PID_. It ends with its command, and whatever has entered it is killed then.

## PROFILE

Starts the *command* of a profile that has one: *claude*, *codex*, *gemini*,
*opencode*, or your own. *pinwrap --draft fix claude --resume* stands for:

```
pinwrap run -p instructions -p claude -p broker --draft fix -- claude --resume
```

The options of *run* come before the name. All that follows the name is the
command's, *--help* too; *pinwrap help* _PROFILE_ shows what would run. A command of
pinwrap wins over a profile of its name. A file, a project's policy and an option
never supply the command.

Below the top of a repository, the top is the workspace and the command starts
there. That is not so where *-r* would be refused, where a policy or an option names
the workspace, or where *-p* names a pipe. With *-r* or *-C .* the top is the
workspace, and the command starts where you are.

## start

Starts a sandbox with no command of its own, and returns when it is ready. A name
has up to 56 letters, digits, dots, underscores and hyphens. Each user and home
directory has names of its own.

The limits *timeout* and *cpu-time* end the whole sandbox. *memory*, *processes*,
*tmp-size* and *disk* are shared: the command that passes one ends alone.
*output* and *file-size* hold for each command. The keys *stdout* and *stderr* are refused.
The report, collected files and the list of *--trace* come when it ends.

*--idle-timeout* _TIME_
	Stops it once no command, detached or not, and no *cp* has run for this long.

*--parent* _PID_
	Stops it when that process ends.

## Options of run and start

*--trace*
	After the run, lists on standard error the system calls that were refused,
	and the paths that the host has but that were missing, hidden or unwritable
	inside. Each comes with the policy line that would allow it. The command
	runs more slowly, and gets no more access than without the flag.

## exec

Runs _COMMAND_, or your shell, in a sandbox that is running, with the streams,
terminal, signals and exit statuses of *run*. It loads no policy: the command gets
the variables and the directory that the sandbox started with, but TERM and
COLORTERM from a terminal that it runs on.

It returns when the command ends. What that leaves in the background goes on, and
its further output is dropped. A limit, or a signal to *exec*, ends all that the
command has started, and nothing else.

*-e*, *--env* _NAME_[=_VALUE_]
	Passes a variable on, or sets it.

*--timeout* _TIME_++
*--memory* _SIZE_
	Limits for this command alone. Files in the sandbox's /tmp don't count.

*--report* _FILE_
	Writes how the command ended, with its own time and memory. A place that the
	sandbox can write is refused.

*--label* _KEY_=_VALUE_
	Adds this to the report's *labels*.

*-d*, *--detach*
	Returns once the command has started. A stream that is redirected to a file
	stays so, and any other is /dev/null. Limits and the report work as ever.

## Options of run, start and exec

*-C*, *--directory* _DIR_
	Starts in _DIR_, a path in the sandbox. A relative one is taken from where the
	command would start. The workspace stays the same.

## ps

Lists each sandbox, those of *run* too: its name, age and workspace, the commands
that run in it, and what its network has refused.

*--json*
	Prints a list. Each has *name*, *pid* (its owner's), *state*, *workspace*,
	*draft*, *age_seconds*, *network_denied* as in a report, and *commands*, each
	with *command* and *age_seconds*. The state is *running*; or, with only the name
	and the pid known, *suspended*, *busy* (starting or ending) or *other-release*.

## stop

Sends TERM to all in each sandbox, and KILL after the policy's *grace*. It returns
when all that the end of a run does is done, and prints what that has to say. If a
sandbox of *start* ends in another way, the next *exec*, *stop* or *start* with its
name prints that, for a week.

## cp

Copies a file or a tree into a running sandbox, or out of it. Exactly one side is
_NAME_:_PATH_; write a path of the host that has a colon as ./a:b. A relative _PATH_
starts where the sandbox's commands do. If _DEST_ is a directory, the copy goes into
it, and else it gets that name. A _SOURCE_ that ends in */.* stands for what the
directory holds. Files stay executable.

Inside, *cp* sees and may change just what a command can, also for root and in a
draft, and links in _PATH_ lead where they do there. Devices, FIFOs and file systems
such as /proc and /sys are refused. The host's path may not go through a symlink,
which the sandbox could have planted.

On the way in, directories are merged, files are overwritten in place, and links
are copied as they are. Special files are left out. A copy that fails or is
interrupted removes what it created; a file that it was overwriting stays cut short.

On the way out, the copy is owner-only, appears whole or not at all, and replaces
nothing. Links, special, hidden and unreadable entries of a tree, and files that
would pass the sandbox's *collect-size*, are left out. A source that changes
meanwhile is *source-changed*.

What is left out is named on standard error, or in the JSON. The status is still 0.

*--json*
	Prints *path* (of the copy), *files*, *bytes*, and *left_out*, each with *path*
	and *reason*.

## allow

Lets the running sandbox _NAME_ reach each _HOST_, written as for *--allow*, until
it ends. That holds also for a sandbox that started with no network, and for one
of *run*, which is called run-_PID_ unless it was named. It grants all that it is
given or nothing, and prints nothing. A sandbox with *--net host* is a
*policy-conflict*.

*ps*, and the read-only file _/.pinwrap/network_ inside, list what was refused, each
with the *allow* to paste.

*--private*
	The hosts may be at loopback or private addresses.

*--forward* _PORT_++
*--publish* _PORT_
	As for *run*. A port that is in use is *port-unavailable*.

## check

Validates the policy and every source, lists every fault at once, and runs
nothing. It refuses what *run* would refuse before the command, such as an output
file that can't be made, a port in use or a busy draft. It starts no sandbox, so it
can't tell what bwrap, the network helper or the kernel would refuse, such as more
hosts than there are sockets for: *doctor -p* tries those. It says
nothing when all is well.

*--json*
	Prints *ok*, *faults*, *warnings* and *project*: the trusted policy that
	applies, or null.

## explain

Prints the effective policy, each rule with its file and line. Given paths in
the sandbox, it says of each whether it is *read-write*, *read-only*,
*temporary*, *hidden* or *absent*, and which rule decides. Like *check*, it
writes no file. A first line names a trusted policy that applies, or says why it is
left out.

*--argv*
	Prints bwrap's arguments instead, and then, as comments, the mounts that
	pinwrap attaches itself. In JSON these are *argv*, and *attached*, each with
	*kind* and *target*.

*--json*
	Prints JSON. Without paths, it has *project* as for *check*.

## Options of run, start, check and explain

These are the last layer of the policy. pinwrap expands no *~* or variable in
them. Those that add to a list can be repeated. Two that contradict each other,
such as two timeouts, are a *policy-conflict*.

*-p*, *--policy* _FILE_OR_PROFILE_
	Adds a layer; later ones win. With a */* or ending in *.ini* it is a file,
	else a profile that *pinwrap list* shows. No other policy is read but one
	that you *trust*.

*-w*, *--workspace* _DIR_
	Uses _DIR_ as the workspace. The root, your home and what lies above it are a
	workspace only if named.

*-r*, *--repo*
	Uses the top of the enclosing repository as the workspace. The command
	still starts in the current directory. It is refused if there is no repository
	short of your home and the root, or if the top lies above the current directory
	and is another user's or is sticky, as /tmp is. A trusted project stays the
	workspace if it holds the repository; if it is only a part of one, add
	*--no-project*.

*--no-project*
	Leaves out the policy that you *trust* here, and the line about one that you
	don't.

*--root* _DIR_
	Uses an unpacked image or an OCI bundle in the place of the host's system.
	Writes to it vanish. See *[system]* in *pinwrap-policy*(5).

*--as-root*
	Makes the command user 0, by emulation.

*--ro* _SOURCE_[:_TARGET_]++
*--rw* _SOURCE_[:_TARGET_]
	Mounts a file or a directory, read-only or writable, at _TARGET_ or at its
	own path. The value is split at its last *:/*.

*--read-only* _PATTERN_
	Keeps what matches in the workspace from being changed.

*--hide* _PATTERN_
	Hides what matches in the workspace, or an absolute path.

*--show* _PATTERN_
	Cancels the hiding of what matches in the workspace, or of an absolute path.
	It mounts nothing.

*--git* _MODE_
	What may change in the repository: *commit*, the default; *read-only*; or
	*open*, for its hooks and configuration too.

*-e*, *--env* _NAME_[=_VALUE_]
	Passes a variable on, or sets it. Prefer the first form for a secret: other
	users can read a command line.

*--home* _NAME_
	Keeps the private home from run to run, under this name.

*--timeout* _TIME_
	Ends the run after this long, such as 90s or 10m.

*--memory* _SIZE_
	Ends the run if its processes together use more, such as 512M or 2G.

*--net* _MODE_
	*none*, the default; *allowlist*; or *host*, for the host's own network.

*--allow* _HOST_
	Lets the sandbox reach a name on ports 443 and 80, _NAME_:_PORT_,
	\*._DOMAIN_, an address, or a URL's host and port. It implies
	*--net allowlist*.

*--publish* _PORT_
	Lets the host's localhost reach the port inside.

*--forward* _PORT_
	Lets the sandbox reach the port on the host's localhost. Both flags also
	take _LISTEN_:_CONNECT_.

*--set* _SECTION_._KEY_=_VALUE_
	Sets any key of *pinwrap-policy*(5).

*--draft* _NAME_
	Keeps the changes to the workspace apart, for *diff* and *apply*. The next
	run with that name goes on from there. If the workspace's *mode* is ro or
	overlay, the run sees the draft and does not change it.

*--from* _DRAFT_
	Starts the new draft of *--draft* as a copy of this one.

*--report* _FILE_
	Writes how the run ended as JSON, atomically, and also for a refusal. It
	tells the command's own status from pinwrap's.

*--label* _KEY_=_VALUE_
	Adds this to the report's *labels*.

## trust

Shows _FILE_, by default ./pinwrap.ini, and all that it includes, escaped. Then it
records the file's directory, and the place and digest of each file shown. It asks
no question. A policy with faults is refused, and so is one in or above your home
directory itself.

From then on that policy is the first layer after the base for each *run*, *check*
and *explain* that starts in or below the directory, which is the workspace. A
directory has one such policy, and the deepest directory counts. It is left out
if the flags come to the base *system* or *none*, or name another workspace.

If one of its files has changed, has moved or is gone, the run is refused with
*policy-untrusted*. A file that nobody trusted is never read. On a terminal, a line
says that a pinwrap.ini is there, or that a trusted one is left out.

*--revoke*
	Ends the trust, also if the file is gone. _FILE_ may be the project's
	directory, and by default is whichever file was trusted in the current one.

## doctor

Tries each feature on this machine, and says how to mend what fails. A check is
*ok*, *limited* (commands run without that feature), *failed* (no command runs)
or *skipped* (it needs another). The status is 0 if a command runs.

*-p*, *--policy* _FILE_OR_PROFILE_
	Adds the check *policy*: it does what *check* does, then sets up the sandbox as
	*run* would, and runs nothing in it. Output files and the kept home are left
	alone; a source with the flag *create* is made. The policy can't be a pipe.
	If the check fails, the status is 1.

*--json*
	Prints *ok*, and *checks*, each with *name*, *status*, *message* and *hint*.

## digest

Prints *sha256:*_HEX_ of a file's bytes, or *tree-sha256:*_HEX_ of a directory's
manifest: its names, contents and link texts, and which files are executable.

*--manifest*
	Prints the manifest instead, in the format of *mtree*(5).

*--json*
	Prints *digest*, *type* (file or tree), *entries* and *bytes*.

## freeze

Makes a read-only, verified copy of a file or a tree, and prints its digest.
_DEST_ appears whole or not at all, and replaces nothing. A tree's manifest goes
to _DEST_.mtree. Special files are refused.

*--digest* _DIGEST_
	Refuses unless the copy has this digest.

*--links-under* _PATH_
	Accepts symlinks at or below _PATH_, if they are relative and stay in the
	tree. All others are refused. Repeatable.

*--keep-links*
	Accepts every symlink as it is. The digest pins its text, and not what it
	leads to outside the tree.

*--json*
	As for *digest*.

## Options of digest and freeze

Paths and patterns start at the top of the tree, and their flags can be
repeated. An exclusion wins. *none* lifts a limit.

*--only* _PATH_
	Takes just this file or directory.

*--exclude* _PATTERN_
	Leaves out what matches, as in *gitignore*(5).

*--exclude-secrets*
	Leaves out what the profile *secrets* hides.

*--max-entries* _COUNT_
	Refuses a tree with more entries. Default: 1000000.

*--max-file-size* _SIZE_
	Refuses a larger file. Default: none.

*--max-size* _SIZE_
	Refuses more bytes in all. Default: 16G.

## verify

Names each path that was added, removed or changed since _DEST_ was frozen, or is
writable again. It says nothing if there is none.

*--digest* _DIGEST_
	The digest that _DEST_ must have. Whoever can change _DEST_ can change its
	manifest too, and a single file has none.

*--json*
	Prints the digests and the differences.

## thaw

Makes _DEST_ an ordinary writable tree again. With _COPY_, it leaves _DEST_ alone
and makes a verified writable copy, sharing blocks where the file system can.

*--digest* _DIGEST_
	The digest that _COPY_ must have.

*--json*
	As for *digest*, of _COPY_.

## diff

Prints a draft's changes as a patch against the real tree, which *git apply*
takes. On a terminal it is coloured and paged. Conflicts, and what will never be
applied, go to standard error. It works while the draft is in use.

With a _PATH_, only the changes at or below it are selected. It counts from the
current directory if that is in the workspace, and else from the workspace's top.

*--exclude* _PATTERN_
	Leaves out what matches, as in a _.gitignore_ at the top. Repeatable.

*--no-ignored*
	Leaves out what git ignores, by the real tree's rules and never the draft's.
	It is refused if those are too large, or git's index is damaged.

*--merge*
	Merges a file that the workspace has changed too, and shows the result.

*--branch*
	Shows the commits of the draft's HEAD that the workspace's lacks, in the
	place of its files. It takes no selection.

Of the next four flags, give at most one.

*--stat*
	Shows how much each file changes.

*--name-status*
	Shows each changed path with A, M, D or T.

*--digest*
	Prints the digest of the changes, for *apply --digest*.

*-a*, *--text*
	Shows binary files as text.

*--json*
	Prints the changes and their digest.

## apply

Brings all of the selected changes into the real tree, or none. It refuses if the
workspace has changed a path that they change. The draft is removed, unless it
holds other changes or commits. Nothing under a _.git_ is applied, nor special
files or setuid bits.

*--exclude* _PATTERN_++
*--no-ignored*++
*--merge*
	As for *diff*, like each _PATH_. What it shows with them is what is applied.

*-i*, *--interactive*
	Shows each change on the terminal, and asks whether to apply it.

*--branch* _NAME_
	Brings the commits of *diff --branch* to this new branch, and changes no
	file. *--digest* and *--within* hold for them. The draft stays.

*--digest* _DIGEST_
	Only if the changes are exactly those that *diff* gave this digest for.

*--within* _PATH_
	Only if all changes are in this part of the workspace. Repeatable.

*--existing-only*
	Only if all changes are edits of regular files that exist.

*--allow-links*
	Accepts links that lead out of the workspace.

*--allow-new*
	Accepts new paths in directories that the host changed during the run.

*--allow-undo*
	Accepts changes that put a file back to before a later commit of yours.

*--json*
	Prints what was applied, as *diff --json* does.

## discard

Drops each _DRAFT_ and all of its changes, and says on standard error what
those were.

*--home* _NAME_
	Removes a kept home. Repeatable.

## list

Lists profiles, drafts, kept homes and trusted policies.

*--json*
	Prints *profiles*, *drafts*, *homes* and *projects*. A profile's *command* is a
	list of words, or null. Each project has
	*directory*, *path*, *intact*, and *files*, each with *path* and *digest*.

# GIT

Your name, line endings, LFS's filter, the global ignore list and habits such as
pull.rebase come into the sandbox. The repository's config is a private copy.
When the run ends, the upstream of a branch that had none is kept, and every
other change is printed as a command for you to review. A checkout that met a
protected path is named then too, as is a commit that was not signed.

*-p github* pushes to GitHub over HTTPS, with a token that stays outside.
To sign and push through an ssh-agent, with gpg.format = ssh, add this policy.
The command can then use each key in the agent, but read none.

```
[mounts]
socket,follow = $SSH_AUTH_SOCK
ro,optional = ~/.ssh/known_hosts

[env]
keep = SSH_AUTH_SOCK
```

_git.md_ in pinwrap's documentation has the rest.

# EXIT STATUS

*run*, *exec* and a _PROFILE_ exit with the command's own status, or:

*124*
	A limit ended the run.

*125*
	pinwrap refused or failed, or was used wrongly.

*126*
	The command is not executable.

*127*
	The command was not found.

*128*+_N_
	Signal _N_ ended the command.

The other commands exit with:

*0*
	Yes, or done.

*1*
	No, or refused.

*2*
	Wrong usage.

# DIAGNOSTICS

A refusal names its cause, the policy line if there is one, a code and mostly a
way out. Scripts can rely on the codes, which JSON output has too.

```
pinwrap: bench.ini:12: mount source goes through a symlink: ... [source-symlink]
  hint: name /mnt/big/tasks/oracle.json, or add the flag "follow"
```

With *--json*, standard output holds one JSON value also after a failure, wrong
usage included. It is an object with *ok*, false, and *faults*, each with *code*,
*message*, *hint*, *path*, *file* and *line*; the last four may be null. When
*check*, *doctor* or *verify* finds fault, its usual members are there too.

```
{"ok": false, "faults": [{"code": "tree-special-file", "message": ...}]}
```

*usage*
	The command line is wrong.

*policy-syntax*
	A line of a policy can't be parsed.

*policy-unknown-key*
	There is no such section, key or flag of a key.

*policy-value*
	A key can't take that value.

*policy-conflict*
	Two rules contradict each other.

*policy-untrusted*
	A project's policy is not as it was trusted, or the record of that can't be
	read.

*source-unavailable*
	A path is missing or can't be read.

*source-symlink*
	A path goes through a symlink that may not be followed.

*source-type*
	A path is the wrong kind of file.

*source-changed*
	A path changed while it was read, or after it was checked.

*target-invalid*
	Nothing can be mounted or put at that place.

*path-outside-workspace*
	A path that must lie in the workspace does not.

*workspace-too-broad*
	The workspace would hold your whole home, or *-r* leads to a shared
	directory, and it was not named.

*limit-exceeded*
	A limit ended the run, or a policy, a tree or a draft is too large.

*protection-lost*
	The host replaced a hidden or read-only path during the run, and it could
	not be protected again; or, where bwrap makes all mounts, the host mounted a
	writable file system in a read-only tree. The run was ended.

*tree-special-file*
	A tree holds a FIFO, a socket or a device.

*tree-symlink*
	A tree holds a symlink that is not accepted.

*digest-mismatch*
	The content is not what its digest or manifest says.

*destination-exists*
	Something is there already, and is not replaced.

*draft-conflict*
	The workspace has changed a path that the draft changes.

*draft-busy*
	Another command is using the draft or the kept home.

*draft-refused*
	The draft is missing, damaged or another workspace's, or changes more than
	the flags of *apply* accept; or its changes can't be selected as asked.

*port-unavailable*
	A port can't be listened on.

*sandbox-unavailable*
	This machine can't provide what the policy asks for: see *pinwrap doctor*. Or
	the sandbox was killed, does not answer, or belongs to another release.

*sandbox-exists*
	A sandbox has that name already.

*sandbox-unknown*
	No sandbox has that name, or it is ending.

*io-error*
	Reading or writing failed.

# ENVIRONMENT

*HOME*
	What *~* stands for, and where the private home appears.

*XDG_CONFIG_HOME*++
*XDG_STATE_HOME*
	See *FILES*. Defaults: ~/.config and ~/.local/state.

*PATH*
	Where bwrap, and for *diff* git and the pager, are looked for: never in the
	workspace or by a relative entry. The entries that are the same inside start
	the command's *PATH*. A tool for which that finds another program than yours is
	named.

*PWD*
	Tells when the current directory was reached through a link that has taken a
	trusted project's place. That is *policy-untrusted*. Other links on the way to
	it and to *HOME* are there inside too.

*TERMINFO*, *TERMINFO_DIRS*
	Where the description of *TERM* is looked for, of which the command gets a
	copy.

*MISE_GLOBAL_CONFIG_FILE*++
*MISE_CONFIG_DIR*
	Where the profile *mise* finds your choice of versions.

*SHELL*
	What *run* and *exec* start without a command, if the sandbox has it. Else /bin/bash
	or /bin/sh.

*https_proxy*, *HTTPS_PROXY*++
*no_proxy*, *NO_PROXY*
	The proxy through which allowed hosts are reached, as
	http://[_USER_:_PASSWORD_@]_HOST_[:_PORT_], and the hosts that are exempt.

*SSL_CERT_FILE*++
*SSL_CERT_DIR*
	The roots by which a credential's gateway verifies servers, as for OpenSSL.

*GIT_CONFIG_GLOBAL*++
*GIT_CONFIG_SYSTEM*++
*GIT_CONFIG_NOSYSTEM*++
*GIT_CONFIG_COUNT*, with its keys and values++
*GIT_AUTHOR_NAME*, *GIT_AUTHOR_EMAIL*++
*GIT_COMMITTER_NAME*, *GIT_COMMITTER_EMAIL*++
*EMAIL*
	As for *git*(1), in finding your settings.

*SSH_AUTH_SOCK*
	If the policy mounts that socket, your settings for signing with ssh come in.

*SUDO_UID*
	As for *git*(1), in deciding whether root trusts a repository.

*PINWRAP*
	Is 1 inside a sandbox. By it, a pinwrap that is started there names the
	setting that the outer one lacks.

*PINWRAP_MOUNTS*
	With the value *bwrap*, bwrap makes all the mounts that it can, as it does on
	a system where pinwrap can't attach them, such as Linux 5.11. That is slower,
	allows about 2,000 mounts, and needs bubblewrap 0.11 for overlays and drafts.
	A file system that the host mounts during the run can then appear inside.
	Any other value that is not empty is refused.

*PINWRAP_PAGER*++
*PAGER*
	The pager of *diff*, the first that is set. Default: *less*. Empty: none.

*NO_COLOR*++
*TERM*
	*diff* uses no colour if the first is set, or the second is unset or dumb.

The command gets *PATH*, *HOME*, *USER*, *LOGNAME*, *PWD* and *PINWRAP*=1, the
host's terminal, locale and time zone variables, and what the policy adds.

# FILES

$XDG_CONFIG_HOME/pinwrap/_NAME_.ini
	Your own profiles. They are read-only in a sandbox. One replaces a built-in
	profile of its name, but the names *default*, *system*, *secrets*, *node*,
	*python*, *rust*, *go*, *java*, *gpu*, *agent*, *claude*, *codex* and *gemini*
	are refused.

./pinwrap.ini
	A project's policy, once you *trust* it.

$XDG_STATE_HOME/pinwrap/
	Owner-only, and hidden from every sandbox. It holds _drafts_ and their
	_journals_, kept _homes_, a run's private copies in _scratch_, in _projects_ the
	record of trusted policies, in _etc-defaults_ copies of runtimes' defaults, in
	_ended_ the last messages of sandboxes that nobody stopped, in _digests_ the
	digest cache, and in _points_ the records of mount points that are to be removed.

_DEST_.mtree
	The manifest of a frozen tree.

_PREFIX_/libexec/pinwrap/
	*pinwrap-init*, the sandbox's first process; *pinwrap-net*, the network
	helper; and *pinwrap-gateway*, which holds credentials. They are found from
	pinwrap's own place, so a prefix can be moved.

_PREFIX_/share/pinwrap/apparmor/pinwrap
	An AppArmor profile for systems that restrict user namespaces, such as
	Ubuntu 24.04. Installing pinwrap does not load it.

# EXAMPLES

Run the tests without a network, and keep them from changing what they expect:

```
pinwrap run --read-only tests --timeout 10m make test
```

Give a project a policy that needs no flag:

```
cat > pinwrap.ini <<END
[workspace]
read-only = tests
END
pinwrap trust
pinwrap run make test
pinwrap trust --revoke
```

Keep a sandbox for several commands:

```
pinwrap start task --idle-timeout 1m
pinwrap exec task sh -c 'echo kept > /tmp/note'
pinwrap exec task cat /tmp/note
pinwrap stop task
```

Find out what a command misses:

```
pinwrap run --trace make test
```

Review a command's changes before they reach the project:

```
pinwrap run --draft fix sh -c 'echo done > NOTES'
pinwrap diff fix
pinwrap apply fix
```

Give a run an input that can't change unnoticed:

```
pinwrap freeze tests ../frozen-tests
pinwrap run --ro ../frozen-tests:/tests ls /tests
pinwrap verify ../frozen-tests
```

# CAVEATS

A writable workspace can gain code that you later run yourself: a Makefile rule,
a hook of husky's, a nested repository. *git = read-only* and drafts are the
answer. An allowed host can carry data out. The sandbox shares the host's
kernel.

# SEE ALSO

*pinwrap-policy*(5), *bwrap*(1)
