# The views are committed compiled, so Go alone builds the server.
FROM golang:1.27-alpine AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=dev
# timetzdata puts the time zones in the binary.
RUN CGO_ENABLED=0 go build -trimpath -tags timetzdata \
    -ldflags "-s -w -X github.com/porthole-mcp/porthole/internal/server.version=$VERSION" -o porthole ./cmd/porthole

# Alpine brings wget for the health check, and a shell for `fly ssh console`.
FROM alpine:3.22
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /src/porthole /usr/local/bin/
USER 65534:65534
ENV PORT=3001
ENV PORTHOLE_LISTEN=0.0.0.0
# A container's disk does not last, so Porthole refuses to start without DATABASE_URL.
ENV PORTHOLE_DATA_DIR=none
EXPOSE 3001
HEALTHCHECK --interval=10s --timeout=5s --start-period=45s CMD wget -q -Y off -O /dev/null "http://127.0.0.1:$PORT/healthz"
ENTRYPOINT ["porthole"]
