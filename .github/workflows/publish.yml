name: Publish

on:
  push:
    tags: ['v*']

permissions:
  contents: read

jobs:
  check:
    uses: ./.github/workflows/ci.yml

  # The archives have the names and layout that cargo-binstall looks for by default.
  binaries:
    needs: check
    strategy:
      matrix:
        include:
          - {os: ubuntu-22.04, target: x86_64-unknown-linux-gnu}
          - {os: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu}
          - {os: macos-latest, target: aarch64-apple-darwin}
          - {os: macos-latest, target: x86_64-apple-darwin}
          - {os: windows-latest, target: x86_64-pc-windows-msvc, suffix: .exe}
    runs-on: ${{ matrix.os }}
    defaults:
      run: {shell: bash}
    env:
      TARGET: ${{ matrix.target }}
      SUFFIX: ${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup target add "$TARGET"
      - run: cargo build --release --locked --package matimo-cli --all-features --target "$TARGET"
      - name: Pack the binary
        run: |
          name=matimo-cli-$TARGET-$GITHUB_REF_NAME
          mkdir "$name"
          cp "target/$TARGET/release/matimo$SUFFIX" LICENSE-MIT LICENSE-APACHE "$name/"
          tar -czf "$name.tgz" "$name"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: '*.tgz'

  publish:
    needs: binaries
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - name: The tag is the version
        run: test "v$(cargo pkgid -p matimo | sed 's/.*[#@]//')" = "$GITHUB_REF_NAME"
      # cargo-binstall finds the release through this field.
      - name: Name this repository in the crates
        run: sed -i "/^\[workspace.package\]/a repository = \"$GITHUB_SERVER_URL/$GITHUB_REPOSITORY\"" Cargo.toml && sed -i '/^license.workspace/a repository.workspace = true' Cargo.toml matimo-*/Cargo.toml
      - run: cargo publish --workspace --locked --allow-dirty
        env:
          CARGO_REGISTRY_TOKEN: ${{ secrets.CARGO_REGISTRY_TOKEN }}
      - uses: actions/download-artifact@v4
        with: {path: target/archives, merge-multiple: true}
      - run: gh release create "$GITHUB_REF_NAME" --notes-file CHANGELOG.md target/archives/*.tgz
        env:
          GH_TOKEN: ${{ github.token }}
