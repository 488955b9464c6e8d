FROM rust:1.95-trixie AS build
WORKDIR /src
COPY . .
RUN cargo build --release --locked

FROM debian:trixie-slim
# Git connections run git and ssh. tini reaps what they leave, and passes signals on.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates git openssh-client tini \
    && rm -rf /var/lib/apt/lists/* \
    && groupadd --gid 10001 onceward \
    && useradd --uid 10001 --gid 10001 --home-dir /var/lib/onceward --no-create-home onceward \
    && install -d -o 10001 -g 10001 -m 0700 /var/lib/onceward
COPY --from=build /src/target/release/onceward /usr/local/bin/onceward

USER 10001:10001
WORKDIR /etc/onceward
VOLUME /var/lib/onceward
EXPOSE 7420
ENTRYPOINT ["tini", "--", "onceward"]
CMD ["serve"]
