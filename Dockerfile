FROM golang:1.27 AS build
WORKDIR /source
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X github.com/shopwren/shopwren/internal/app.version=$VERSION" -o /shopwren .

FROM debian:stable-slim
RUN apt-get update \
 && apt-get install --yes --no-install-recommends ca-certificates tesseract-ocr \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --system --user-group shopwren \
 && install -d -o shopwren -g shopwren -m 700 /data
COPY --from=build /shopwren /usr/bin/shopwren
USER shopwren
ENV SHOPWREN_DATA=/data SHOPWREN_LISTEN=0.0.0.0:8080
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["shopwren"]
CMD ["serve"]
