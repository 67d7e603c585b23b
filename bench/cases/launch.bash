# Starting "true" in an empty workspace.
contender pinwrap pinwrap run true
contender bwrap "${MINIMAL_BWRAP[@]}" true
contender firejail firejail --quiet --noprofile --net=none --private --seccomp true

# These show where the time goes.
contender check pinwrap check
printf '%s\n' '[policy]' 'base = none' '[mounts]' 'mirror,optional = '/{usr,bin,lib,lib64} 'tmpfs = /tmp' \
	>"$T/bare.ini"
contender no-profile pinwrap run -p "$T/bare.ini" -w . true

race 200
ratio pinwrap bwrap '<= 1.6'
ratio pinwrap firejail '<= 1/3'
ratio no-profile bwrap
