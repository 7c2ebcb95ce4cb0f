# A tag such as v0.1.0 drafts a GitHub release. The registries get it only if the variable PUBLISH is "true".
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: 1.95.0
  MCP_NAME: io.github.${{ github.repository_owner }}/gleaner

defaults:
  run: { shell: bash }

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # A Linux build needs a glibc as new as its machine's.
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with: { python-version: "3.13" }
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: pip install 'maturin>=1.9,<2'
      - name: Name the server in the wheel's description, where the MCP registry looks for it
        run: |
          printf '\n<!-- mcp-name: %s -->\n' "$MCP_NAME" >>README.md
      - run: scripts/package dist
      - name: Try the wheel
        run: |
          pip install --no-index dist/*.whl
          test "$(gleaner --version)" = "gleaner ${GITHUB_REF_NAME#v}"
          gleaner doctor
      - uses: actions/upload-artifact@v5
        with: { name: "${{ matrix.os }}", path: dist }

  draft:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v6
        with: { path: dist, merge-multiple: true }
      - working-directory: dist
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum -- *.tar.gz *.whl >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ./*

  crates:
    if: vars.PUBLISH == 'true'
    needs: draft
    runs-on: ubuntu-24.04
    environment: release
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: cargo publish --workspace --locked
        env:
          CARGO_REGISTRY_TOKEN: ${{ secrets.CARGO_REGISTRY_TOKEN }}

  pypi:
    if: vars.PUBLISH == 'true'
    needs: draft
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v6
        with: { path: dist, merge-multiple: true }
      - run: rm dist/*.tar.gz
      - uses: pypa/gh-action-pypi-publish@release/v1

  mcp-registry:
    needs: pypi
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@v5
      - name: Add the owner, the repository and the wheel to server.json
        run: |
          jq --arg url "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" '
            .name = env.MCP_NAME
            | .repository = {url: $url, source: "github"}
            | .packages = [{
                registryType: "pypi", identifier: "gleaner-mcp", version, transport: {type: "stdio"}, runtimeHint: "uvx"
              }]
          ' server.json >"$RUNNER_TEMP/server.json"
      - working-directory: ${{ runner.temp }}
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh release download --repo modelcontextprotocol/registry --pattern 'mcp-publisher_linux_amd64.tar.gz' --output - |
            tar -xz mcp-publisher
          ./mcp-publisher login github-oidc
          ./mcp-publisher publish
