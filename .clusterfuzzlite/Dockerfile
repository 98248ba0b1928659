FROM gcr.io/oss-fuzz-base/base-builder-rust
COPY . $SRC/wireproof
COPY .clusterfuzzlite/build.sh $SRC/
WORKDIR $SRC/wireproof
