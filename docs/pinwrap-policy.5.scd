pinwrap-policy(5)

# NAME

pinwrap-policy - what a pinwrap sandbox may see and do

# DESCRIPTION

A policy is an INI file, named with *-p* or trusted once with *pinwrap trust*.
*pinwrap check* lists all its faults. *pinwrap explain* prints what it comes to,
each rule with its file and line.

```
[policy]
include = secrets

[workspace]
read-only = tests/golden
hide = *.sqlite

[mounts]
ro = /opt/toolchain
rw,create = ~/.cache/ccache

[limits]
timeout = 10m

[network]
allow = api.example.org
```

# SYNTAX

A line is *[section]* or *key = value* (also *key: value*). Flags follow a key
after commas. A comment starts at *#* or *;*, at the start of a line or after
white space, outside quotes. Sections, keys and keywords ignore case.
Indentation, CRLF and a byte order mark mean nothing. The text is UTF-8.

A value ends with its line and is one path, spaces included: repeat the key for
another. Keys shown with "..." take several words, between spaces or commas.

Quotes around a whole value are dropped. After an opening quote, pieces that touch
are joined as in a shell. There are no backslash escapes. An invisible
character in a value, or a typographic quote at its start, must be in quotes.

A leading *~*, *$VAR* and *${VAR}* expand, except in single quotes and in flags.
*~*, *$HOME* and *$PWD* have their links resolved. An empty variable counts as
unset, which is an error. A variable's value is never a wildcard.
*${VAR:+*_TEXT_*}* stands for _TEXT_; here too, an unset variable is an error.

A relative path starts at the directory that really holds the file; in flags,
pipes and built-in profiles, at the current one. *..* is removed as text.

_SIZE_ is bytes or a binary unit: 512M, 1.5GiB. _TIME_ is seconds or has units:
500ms, 10m, 1h30m. *none* lifts a limit. _BOOL_ is yes, true, on or 1, or no,
false, off or 0.

## Flags of keys

*optional*
	Forgives a missing path or an unset variable, and nothing else. Every list
	takes it, but for *include*, *paths*, *except* and those of *[seccomp]*.

*follow*
	Accepts symlinks in a source, but none that lies in a *rw* workspace or
	mount, where an earlier run could have planted it.

*create*
	Makes a missing source as a directory, with its parents, once every source
	has passed its checks. It stays after the run. *check* makes nothing.

*glob*
	The source is a *glob*(7) pattern, and each match is mounted. A match that is
	/ or /proc, or lies in /proc, is refused.

*private*
	The allowed host may have a loopback, private or link-local address.

## Patterns

Patterns are as in *gitignore*(5), without *!*, and are matched at launch. One
also matches the path spelled exactly like it. One without a wildcard must
match something, unless it is *optional*.

*./* anchors a name at the top of the workspace. Unlike in git, a leading */*
starts a whole path, which in *[workspace]* must lie in the workspace.

If a match is a symlink, *hide* hides what it leads to and holds the link in
place, and *read-only* is refused. *read-only* takes _DIR_/\*\* for _DIR_ itself,
so that no file can be added there.

A backslash makes the next character ordinary, and \\x_NN_ is a byte that is not
printable ASCII, as messages show it.

## How deep a pattern goes

A written *\*\** stands for any number of directories. It never enters .git, and
enters node_modules only for *hide*. It takes a whole component, so
src/\*\*.pem is refused.

A bare name, which has no slash but a last one, matches at the top and
*scan-depth* directories down, outside .git and node_modules. If a *hide* or
*read-only* of yours would match further down, a warning names one such path.
The search for one ends after 5,000 directories, with a warning too. Write
\*\*/_NAME_ or ./_NAME_, or set *scan-depth*, to turn both search and warning off.

## Values in another syntax

A pattern or a path that names nothing is refused, even if it is *optional* or has
a wildcard, when it seems to be meant as something else. The hint has the rules
to write.

[[ *It looks like*
:[ *Example*
|  a list
:  \*.pem;\*.key or ~/a, ~/b or \*.pem \*.key
|  an array, or braces
:  ["secrets"] or \*.{pem,key}
|  a regular expression
:  .\*\\.pem$
|  a Windows path
:  keys\\old
|  what a shell should have read
:  ~/a, $HOME/a or "a", in a flag; %HOME%/a
|  a class that is not closed
:  \*.[ch
|  a pattern, for a key that takes a path
:  ro = /data/\*.csv

Ordinary names look like some of these: Screenshot \*.png, [abc], /x/cpu,cpuacct. Such
a value is refused only if a path that it seems to mean exists. Otherwise it gets a
warning if it has a wildcard.

Also refused are a comment that seems to go on with a list, as in
"hide = \*.pem ; \*.key", and one that seems to be the value, as in "hide = #a.pem".

A file that really has such a name is named as it is. If it may be missing, put a
backslash before the odd characters of a pattern, and quotes around a path.

An absolute pattern that matches nothing, and is not *optional*, is refused if it
seems to mean the workspace, as /\*.pem does.

# LAYERS

Layers apply in this order: the base, a project's trusted policy, each *-p*, then
the flags. A file's includes come before it. A file that is named twice is applied
once.

Lists add up, and an empty value clears one. A later layer replaces a single
value, a mount on the same target, and a rule for the same replaced path,
variable, system call or listening port. An empty value unsets a path, a name or
a digest. Two lines of one layer that contradict each other are a *policy-conflict*.

*--set* _SECTION_._KEY_=_VALUE_ sets any key. A section's name follows a dot or a space:

```
--set mounts.ro,optional=/data --set mount.oracle.source=17.json
```

The output of *explain* is itself a policy, in a single layer. There a *show*
cancels every *hide*, a *writable* opens every *read-only* directory above it, and
nothing is forgiven for being built in.

# KEYS

## [policy]

*base* = default | system | none
	The first layer; the last one named counts. *system* has no workspace.
	*none* has not even /usr.

*include* = _FILE_ | _PROFILE_
	With a */* or ending in *.ini* it is a file. A profile is built in, or is
	_NAME_.ini in $XDG_CONFIG_HOME/pinwrap; of a name that is both, yours is
	used, but for the names that *pinwrap*(1) lists under FILES.
	*pinwrap list* shows them. The profiles *default* and *system* also name
	themselves as the base.

*command* = _WORD_...
	What *pinwrap* _PROFILE_ starts. It counts only in that profile and what that
	includes, and *pinwrap run* ignores it. Words end at spaces outside quotes, and
	a variable's value is never split. The lines of one file add up, and replace
	those of an earlier layer. With *optional*, a line whose variable is unset is
	left out.

## [workspace]

*path* = _DIRECTORY_
	The base *default* makes it the current directory. Without it there is no
	workspace, and the other keys are refused. The home directory, or one above
	it, must be named; in one above it, the sandbox's home is still private.
	/ needs a *target* as well.

*target* = _PATH_
	Where it appears inside. Default: as on the host.

*mode* = ro | rw | overlay
	Default: *rw*. With *overlay*, writes vanish at exit. A later
	mount of the workspace itself sets this too. With *--draft*, *ro* and
	*overlay* view the draft without changing it.

*git* = commit | read-only | open
	*commit*, the default: commits work, hooks are read-only, and .git/config is
	a private copy. Only a branch's new upstream comes back from it; other
	changes are printed as commands. *read-only*: nothing in the repository can
	change. *open*: hooks and configuration are writable.

	Git's directory outside the workspace, as for a linked worktree, is mounted
	if it points back at the workspace, in a repository called .git, _NAME_.git
	or .bare. Mount any other yourself, and it is protected the same way.

	Those of your settings that hold no secret and run no program of your
	choice are put in /etc/gitconfig, which GIT_CONFIG_SYSTEM names. If you mount
	/etc, they go in /.pinwrap/gitconfig, which includes that. See GIT in
	*pinwrap*(1).

*read-only* = _PATTERN_
	What matches can't be changed.

*hide* = _PATTERN_
	A hidden file is a socket of mode 000, which can't be opened. A hidden
	directory is empty.

*show* = _PATTERN_
	Cancels matches of *hide* from this layer or an earlier one. It does not
	reach into a hidden directory: hide _DIR_/\* for that.

*writable* = _PATTERN_
	What matches can be changed, although a *read-only* of this layer or an
	earlier one matches a directory above it, or one of an earlier layer matches
	the path itself. A built-in profile's *writable* never lifts a rule of yours.
	A match that is a symlink, or lies behind one, is refused.

	A pattern that ends in */* and has no wildcard may be missing. In a read-only
	directory it is then made for the run, and removed if it stays empty. If the
	read-only directory is missing too, the command can make both, and that is
	reported only if more appears in it.

	It does not lift *hide*, *mode = ro*, a read-only mount, or what protects git
	and the policy's files. In a draft, an overlay or a frozen workspace it opens
	nothing inside a read-only directory. A warning says so.

*replace* = _PATH_=_FILE_
	The sandbox reads _FILE_ at _PATH_, as in .env=.env.example, and can't change
	it. The real file is hidden through every mount, and *show* does not cancel
	that. A missing _PATH_ is an empty file on the host during the run.

	_PATH_ is relative to the workspace, and ends at the first *=*. _FILE_ may lie
	anywhere; a relative one starts at the workspace too. It is a regular file of
	at most 16 MiB, copied from the host at launch, also in a draft. A symlink in
	either is refused, and so is a _FILE_ that is hidden. With *optional*, a missing
	_FILE_ leaves _PATH_ hidden.

*scan-depth* = _NUMBER_
	How many directories down a bare name looks. Default: 3. *none* lifts it.

*tmpfs* = _PATH_
	An empty directory in the workspace, whose content vanishes at exit.

*follow* = _BOOL_++
*create* = _BOOL_++
*freeze* = _BOOL_++
*digest* = _DIGEST_++
*digest-cache* = _BOOL_
	As in *[mount* _NAME_*]*.

## [system]

*root* = _DIRECTORY_
	An unpacked image, or an OCI bundle, in the place of the host's /usr and /etc.
	Its links resolve inside it, and an absolute *hide* or *read-only* matches in
	it too. A bundle's environment and working directory are defaults; the rest of
	its configuration is ignored. Built-in profiles then bring nothing of the
	host's system, and keep no LANG, LC\_\* or TZ.

*mode* = ro | rw | overlay
	Default: *overlay*, whose writes lie in the state directory and vanish at exit.
	Unless it is *rw*, the image is read-only through every mount.

*follow* = _BOOL_++
*digest* = _DIGEST_++
*digest-cache* = _BOOL_
	As in *[mount* _NAME_*]*. A bundle's digest is that of its whole directory.

*user* = self | root
	Default: *self*. With *root* the command is user 0, and ignores the
	permissions of your own files. There is no second user: changes of owner and
	identity succeed without effect. Hidden and read-only paths hold.

## [mounts]

The target is the source's own path; *[mount* _NAME_*]* can give another, and a
path that holds *:/* must be in quotes. A source must exist, with no symlink in
any component. A target is absolute, has no *..*, and is not / or in /proc. The
order of lines does not matter: the deepest mount or *read-only* decides. A
target that is missing in a writable tree is made and removed again; in a
read-only one it is refused.

A mount of the host's /etc keeps the sandbox's generated hosts file, and with an
allowlist its resolv.conf and nsswitch.conf. A file system that the host mounts
during a run does not appear inside, but see *PINWRAP_MOUNTS* in *pinwrap*(1).

*ro* = _PATH_++
*rw* = _PATH_
	A directory or a regular file, read-only or writable. *ro* holds only at its
	target; *read-only* also holds where another mount shows the path.

*overlay* = _DIRECTORY_
	Writable; writes vanish at exit. A frozen tree (mode 0500) is writable too,
	at the cost of a copy at each launch.

*tmpfs* = _TARGET_
	An empty directory.

*socket* = _PATH_++
*device* = _PATH_
	Just that kind of file.

*mirror* = _PATH_
	Read-only and as on the host: links are followed, or stay links where they
	resolve inside, and a small file is copied. The base uses it, so that
	clearing *ro* leaves /usr in place.

*read-only* = _PATTERN_++
*hide* = _PATTERN_++
*show* = _PATTERN_
	As in *[workspace]*, for whole paths on the host. They hold through every
	mount that exposes what they match.

## [mount NAME]

One mount, which a later layer may change by its name, or remove with an empty
*source*.

*source* = _PATH_
	On the host. A tmpfs has none.

*target* = _PATH_
	Inside. Default: the source's path.

*mode* = ro | rw | overlay | tmpfs | socket | device | mirror
	Default: *ro*.

*optional* = _BOOL_++
*follow* = _BOOL_++
*create* = _BOOL_
	As the flags of those names.

*digest* = _DIGEST_
	Refuses to start on other content. *pinwrap digest* prints it. Only *freeze*
	keeps the content from changing afterwards.

*digest-cache* = _BOOL_
	With *digest*, reads a file again only if its inode, size or times have
	changed. That holds for your own files on ext4, XFS, Btrfs or F2FS; others
	are read at each launch, as is all with *freeze*.

*freeze* = _BOOL_
	Mounts a private copy, which later edits on the host can't reach. It is
	dropped at exit.

## [home]

*keep* = _NAME_
	The private home lasts from run to run, under this name.

*instructions* = _PATH_
	A file or a directory of your instructions, skills or commands for an agent. It
	may be missing, and does nothing without *share-instructions*.

*share-instructions* = _BOOL_
	Mounts those read-only. Default: no. A directory comes entry by entry, beside
	what the sandbox's home has there, in at most 500 mounts. .git, .env\* and
	hidden names at its top stay out.

	_PATH_ may go through symlinks. One below it is followed if it leads to a
	Markdown file, to a directory with a SKILL.md or only Markdown, to something
	below its own directory, or to a path that ends as its own does, such as
	skills/review/run.sh. Any other is left out with a warning. None is followed
	that the sandbox may write.

## [env]

*keep* = _NAME_...
	Variables to pass on, with wildcards. All others are dropped.

*set* = _NAME_=_VALUE_
	One variable. It wins over *keep*.

*path* = _DIRECTORY_
	Goes in front of PATH; those of a later layer come first.

## [seccomp]

*allow* = _NAME_...++
*deny* = _NAME_...
	System calls, or socket families such as AF_VSOCK, to add to the allowlist
	or to refuse. *allow* never lifts the checks on ioctl or on clone's flags.

*nested-sandboxes* = _BOOL_
	Lets a browser's or an agent's own sandbox start inside. Default: no. As root,
	a nested bubblewrap still fails: mapping user 0 takes a capability. It turns
	*rename-directories* off.

*rename-directories* = _BOOL_
	Lets the command rename a directory that a draft, an overlay or an image had
	before; the kernel alone says EXDEV. Default: yes. In a sandbox with one of
	those, each rename waits for pinwrap, which first copies such a directory into
	the overlay. That takes time and room, and fails for a directory with a
	protected path below it. A process whose current directory is in the copied
	tree is left in a deleted one. A signal handler without SA_RESTART can fail a
	waiting rename with EINTR, and the command can't have a seccomp listener.
	It is off with *nested-sandboxes* or *deny = sendmsg*, and where pinwrap
	itself runs under a listener.

*multiarch* = _BOOL_
	Lets 32-bit programs run. Default: no, and SIGSYS ends them. Those that make
	sockets through socketcall also need *allow = socketcall*, which lifts the
	check on socket families for them.

## [limits]

Time and memory count the whole process tree. A limit that ends the run gives
exit status 124. Only *grace*, *file-size* and *output* may be 0.

*timeout* = _TIME_
	By the clock.

*grace* = _TIME_
	Between TERM and KILL. The base makes it 5s.

*cpu-time* = _TIME_
	User and system time.

*memory* = _SIZE_
	Real use, not address space.

*processes* = _NUMBER_
	Threads count.

*file-size* = _SIZE_
	Of any file that is written.

*tmp-size* = _SIZE_
	Of the temporary file systems and vanishing overlays, together.

*disk* = _SIZE_
	What a draft and an image's vanishing layer may grow by, together. A
	writable mount does not count.

*output* = _SIZE_
	Of standard output and standard error.

*stack* = _SIZE_++
*open-files* = _NUMBER_
	Of each process, as its soft and hard limit. By default they are inherited.

*cpus* = _NUMBER_ | _SET_
	How many of pinwrap's own processors, or which: *0-3,8*, and *2-2* for one.
	Inside, *sched_setaffinity*(2) then succeeds without effect.

*cgroup* = auto | require | off
	*auto* uses a delegated cgroup where there is one, and else samples.
	*require* refuses to run without one.

## [output]

*stdout* = _FILE_++
*stderr* = _FILE_
	Where the stream goes. The file's directory must exist.

*collect* = _PATH_ | _PATTERN_
	What to copy out after the run, also from an overlay or /tmp. Both start at
	the top of the workspace, so a pattern needs \*\*/ to match at any depth. An
	absolute path elsewhere is one in the sandbox, and keeps its directories in
	the copy. Links, special files and unreadable entries are left out, and
	named.

*collect-to* = _DIRECTORY_
	A new, owner-only directory for those; its parent must exist. *collect* needs it.

*collect-size* = _SIZE_
	Of all collected files together; one that doesn't fit is left out. At most,
	and by default, 16G. It also bounds each copy that *pinwrap cp* takes out.

## [network]

*mode* = none | allowlist | host
	Default: *none*. *allow* implies *allowlist*, unless its own layer or a
	later one sets the mode.

*allow* = _HOST_...
	A name (ports 443 and 80), _NAME_:_PORT_, \*._DOMAIN_, an address, or a URL,
	which stands for its host and port.

*forward* = _PORT_...
	The port on localhost inside reaches the host's. It works in *none* too.

*publish* = _PORT_...
	The port on the host's localhost reaches the one inside. Both keys also
	take _LISTEN_:_CONNECT_.

## [credential NAME]

A value that the command can use, and never read. A gateway outside puts it into
requests to its hosts, in the place of a placeholder.

*env* = _VARIABLE_
	Has the value on the host, and the placeholder inside.

*file* = _PATH_
	Has the value instead. It is hidden through every mount.

*host* = _HOST_...
	As for *allow*, which it implies, but a name alone is only port 443. It is
	reached over TLS, unless it is written with http://. It takes the flags
	*private* and *optional*.

*header* = _NAME_
	The one header that gets the value, as its whole token or its Basic
	password. Default: Authorization.

*paths* = [_METHOD_] /_PATTERN_++
*except* = [_METHOD_] /_PATTERN_
	The only requests that get the value, and those that never do. A \* matches
	slashes too. Repeat the key for each.

*optional* = _BOOL_
	With no value, run without the credential. By default that is refused.

*if-kept* = _BOOL_
	The credential applies only if *[env] keep* names its variable and no other
	credential has that variable. Its *host* then does not imply *allow*. The
	profile *broker* uses this.

# PROFILES

*pinwrap explain -p* _NAME_ prints a profile's rules.

*system*
	/usr, and what programs need of /etc and /sys, read-only. A temporary /tmp,
	/var/tmp, /dev/shm and home; the rest of /dev is read-only. No workspace and
	no network. On Debian and its derivatives, also the defaults that language
	runtimes keep in /etc, where they are as their packages shipped them. With
	Nix, also /nix/store and /run/current-system.

*default*
	*system*, and the current directory as a writable workspace, with .env,
	.env.local and .env.\*.local hidden, at the top and three directories down.

*secrets*
	Hides more in the workspace: .env\*, keys, and the credentials of npm, git,
	ssh and the like.

*node*, *python*, *rust*, *go*, *java*
	That toolchain from your home, read-only, and its caches as overlays.
	*node* has pnpm and bun, and *python* has uv. Each includes *mise* and *asdf*.

*mise*, *asdf*, *conda*
	That manager, and all that it has installed, read-only.

*pre-commit*
	*python*, and pre-commit with its cache of hooks as an overlay.

*playwright*
	*node* and *python*, and Playwright's browsers, read-only.

*gpu*
	The GPUs' device nodes, and what their drivers read.

*broker*
	Makes a credential of each agent's key that the policy keeps.

*github*
	GitHub's hosts for git and gh, with GH_TOKEN as a credential, less the paths
	that add keys or make tokens.

*agent*
	*default*, with what editors, agents and hooks would run on the host made
	read-only, and pinwrap.ini too. .claude/worktrees stays writable.

*instructions*
	Sets *share-instructions*.

*claude*, *codex*, *gemini*, *opencode*
	*agent* and *node*, a *command*, a kept home, and that agent's keys and hosts.
	The keys are passed in as they are, unless *broker* is added, as *pinwrap*
	_PROFILE_ does. *codex* sets *nested-sandboxes*.
	*claude* passes ANTHROPIC_CUSTOM_HEADERS in as it is: every command inside can
	read a secret in it.

# LIMITS

[[ A file
:[ 1 MiB
|  A line
:  8 KiB
|  A value, once expanded
:  128 KiB; a path, 4,095 bytes, or 4,087 where bwrap mounts it
|  Includes
:  16 deep, 1,000 files
|  Entries of a list
:  1,000, but for those of *[network]*
|  Sockets for *[network]* and credentials
:  4,096, or a third of *ulimit -Hn*: one for each port of a host, two for a *forward*
|  Matches
:  1,000 of a *glob*, 100,000 of a pattern
|  The name of a draft or a kept home
:  100 characters
|  Credentials
:  100, each with 100 hosts and a value of 16 KiB
|  Rules for mounts
:  1,000, the base's included
|  Mounts that they come to
:  20,000, the base's aside

Each hidden or read-only path takes a descriptor, of which *ulimit -Hn* allows so
many. It also takes a mount, and in a writable tree so does each
directory above one. With *git = commit* a submodule takes five. Where bwrap makes
all mounts, its 9,000 arguments allow about 2,000. Reading a file stops after 50
faults.

# SEE ALSO

*pinwrap*(1)
