# Starting "true" in an empty workspace.
contender pinwrap pinwrap run true
contender bwrap "${MINIMAL_BWRAP[@]}" true
contender firejail "${FIREJAIL[@]}" true

# These show where the time goes.
contender check pinwrap check
printf '%s\n' '[policy]' 'base = none' '[mounts]' 'mirror,optional = '/{usr,bin,lib,lib64} 'tmpfs = /tmp' \
	>"$T/bare.ini"
contender no-profile pinwrap run -p "$T/bare.ini" -w . true
contender spelled-out env PINWRAP_MOUNTS=bwrap pinwrap run true
contender no-state env XDG_STATE_HOME=/dev/null pinwrap run true

race 200
ratio pinwrap bwrap '<= 1.4'
ratio pinwrap firejail '<= 1/4'
ratio no-profile bwrap
ratio spelled-out bwrap
ratio no-state bwrap
