#!/bin/sh
# GiD passes the project's name, its folder and this folder, and shows these files:
# OutputFile: $1.log
# WarningFile: $1.war
# ErrorFile: $1.err
cd "$2" || exit
name=./$1
PATH=$3:$PATH
rm -f "$name.err" "$name.post.msh" "$name.post.res"
{
    mv "$name.dat" "$name.cfg" &&
        mv "$name-1.dat" fesolve-mesh.dat &&
        fesolve --format gid,vtu "$name.cfg"
} >"$name.log" 2>"$name.war" && exit

# Any text in the error file means failure, so warnings go there only now.
status=$?
echo "The calculation failed with status $status." >>"$name.war"
mv "$name.war" "$name.err"
exit "$status"
