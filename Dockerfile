FROM python:3.11-slim

WORKDIR /source
COPY . .
RUN pip install --no-cache-dir --constraint constraints.txt ".[server,embeddings]" \
    && useradd --create-home muster \
    && install --directory --owner muster --mode 700 /data

USER muster
WORKDIR /data
ENV MUSTER_HOME=/data PYTHONUNBUFFERED=1
VOLUME /data
EXPOSE 8000
CMD ["muster", "serve", "--host", "0.0.0.0"]
