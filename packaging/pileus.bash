# shellcheck shell=bash
# Completion for pileus(1).

_pileus_options() {
    cat <<'TABLE'
@OPTIONS@
TABLE
}

# The words that may come next in a command's name, after those given.
_pileus_names() {
    _pileus_options | cut -d: -f1 | sed -n "s/^$1\([^ ]*\).*/\1/p" | uniq
}

_pileus() {
    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]}
    local first=1 i command name option value choices=
    # Bash makes three words of --device=gpu.
    [[ $word == = ]] && word=
    [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD - 2]}
    for ((i = 2; i < COMP_CWORD; i++)); do
        [[ ${COMP_WORDS[first]} == submit && ${COMP_WORDS[i]} == -- ]] && first=$((i + 1))
    done
    command=${COMP_WORDS[first]}

    if ((COMP_CWORD == first)); then
        choices="$(_pileus_names '') --help --help-all --version"
    elif [[ $command == bench ]] && ((COMP_CWORD == first + 1)); then
        choices=$(_pileus_names 'bench ')
    else
        [[ $command == bench ]] && command+=" ${COMP_WORDS[first + 1]}"
        while IFS=: read -r name option value; do
            [[ $name == "$command" ]] || continue
            if [[ $option == "$before" && $value ]]; then
                choices=
                [[ $value == *\|* && $value != *[[:upper:]]* ]] && choices=${value//|/ }
                break
            fi
            [[ $word == -* ]] && choices+=" $option"
        done < <(_pileus_options)
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

# With nothing to offer, bash completes the name of a file.
complete -o default -F _pileus pileus
