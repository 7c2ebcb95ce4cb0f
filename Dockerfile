# With no command it serves MCP on standard input and output: docker run --rm --interactive gleaner
FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked && scripts/notices >LICENSE-THIRD-PARTY

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --create-home --home-dir /var/lib/gleaner gleaner
COPY --from=build /source/target/release/gleaner /usr/local/bin/gleaner
COPY --from=build /source/LICENSE-* /usr/share/doc/gleaner/
USER gleaner
ENV GLEANER_STATE_DIR=/var/lib/gleaner
EXPOSE 8931
ENTRYPOINT ["gleaner"]
