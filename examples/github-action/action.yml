name: Run in a fortify sandbox
description: Runs a step that you do not trust. It can write only to its directory, and reaches only the hosts that you name.

inputs:
  run:
    description: The script, for bash; in an image that has none, for sh.
    required: true
  image:
    description: Run it as root in a copy of this image, as for `--image`. That needs user namespaces.
    default: ''
  hosts:
    description: The hosts that it may reach, as for `--allow-host`, with spaces or lines between them.
    default: ''
  options:
    description: More long options of `fortify exec`, one on each line. A value needs no quotes.
    default: ''
  timeout:
    description: When to end the script.
    default: 10m
  working-directory:
    description: Where the script starts, and the directory that it can write to.
    default: .

runs:
  using: composite
  steps:
    - name: Build fortify, unless it is on PATH
      shell: bash
      run: |
        command -v fortify && exit
        cd "$GITHUB_ACTION_PATH/../.."
        scripts/install-packages build
        make -s -j"$(nproc)" install BUILD="$RUNNER_TEMP/fortify-build" PREFIX="$RUNNER_TEMP/fortify"
        echo "$RUNNER_TEMP/fortify/bin" >>"$GITHUB_PATH"

    - name: Install what an image needs
      shell: bash
      env:
        FORTIFY_IMAGE: ${{ inputs.image }}
      run: |
        [ "$FORTIFY_IMAGE" ] || exit 0
        command -v skopeo && command -v newuidmap && exit
        "$GITHUB_ACTION_PATH/../../scripts/install-packages" images

    - name: Run the script in a sandbox
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        FORTIFY_RUN: ${{ inputs.run }}
        FORTIFY_IMAGE: ${{ inputs.image }}
        FORTIFY_HOSTS: ${{ inputs.hosts }}
        FORTIFY_OPTIONS: ${{ inputs.options }}
        FORTIFY_TIMEOUT: ${{ inputs.timeout }}
      run: |
        # The runner does not enforce "required".
        : "${FORTIFY_RUN:?the input run is empty}"
        options=()
        shell=(bash -eo pipefail -c)
        if [ "$FORTIFY_IMAGE" ]; then
          options+=("--image=$FORTIFY_IMAGE")
          # shellcheck disable=SC2016 # The image's shell expands it.
          shell=(sh -c 'command -v bash >/dev/null || exec sh -ec "$1"; exec bash -eo pipefail -c "$1"' sh)
        fi
        set -f
        for host in $FORTIFY_HOSTS; do options+=("--allow-host=$host"); done
        while read -r name value; do
          case $name in
          '' | '#'*) ;;
          --*=*) options+=("$name${value:+ $value}") ;;
          --?*) options+=("$name${value:+=$value}") ;;
          *) echo "::error::Each line of options must start with a long option, such as --net"; exit 125 ;;
          esac
        done <<<"$FORTIFY_OPTIONS"

        # The runner would take what the script prints for commands.
        token=$(cat /proc/sys/kernel/random/uuid)
        echo "::stop-commands::$token"
        trap 'printf "\n::%s::\n" "$token"' EXIT
        fortify exec --engine auto --rw . --protect-git --timeout "$FORTIFY_TIMEOUT" --env CI "${options[@]}" \
          -- "${shell[@]}" "$FORTIFY_RUN"
