#!/bin/sh
# Adds Grainscope to this user's application menu. Run it again after moving the folder.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
data=${XDG_DATA_HOME:-$HOME/.local/share}
mkdir -p "$data/applications" "$data/icons/hicolor/512x512/apps"
cp -f "$here/grainscope.png" "$data/icons/hicolor/512x512/apps/"
# A desktop entry escapes these characters once for the quotes, and each backslash again for the file.
quoted=$(printf '%s' "$here/grainscope" | sed -e 's/[\\"`$]/\\&/g' -e 's/\\/\\\\/g' -e 's/%/%%/g')
{
    grep -v '^Exec=' "$here/grainscope.desktop"
    printf 'Exec="%s" window %%F\n' "$quoted"
} >"$data/applications/grainscope.desktop"
echo "Added $data/applications/grainscope.desktop"
