# From the repository's root: docker build -f deploy/Dockerfile -t interlock .
FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --locked --release --bin interlock

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates curl \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home interlock \
    && install -d -o interlock -m 700 /archive
COPY --from=build /source/target/release/interlock /usr/local/bin/
USER 10001
# Mount or copy the project here.
WORKDIR /project
EXPOSE 7410
HEALTHCHECK --interval=10s CMD ["curl", "--fail", "--silent", "--noproxy", "*", "http://127.0.0.1:7410/healthz"]
ENTRYPOINT ["interlock"]
CMD ["serve", "--listen", "0.0.0.0:7410"]
