FROM python:3.11-slim-bookworm

# libseccomp confines grading, and bubblewrap confines replays.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends bubblewrap libseccomp2 \
    && rm -rf /var/lib/apt/lists/*

COPY . /source
RUN python -m venv /opt/medalboard \
    && /opt/medalboard/bin/pip install --no-cache-dir --constraint /source/constraints.txt /source \
    && rm -rf /source

# A new volume takes its owner from the folder that it is mounted on.
RUN useradd --uid 10001 --no-create-home medalboard \
    && install --directory --owner medalboard --mode 700 /var/lib/medalboard /backups

ENV PATH=/opt/medalboard/bin:$PATH MEDALBOARD_HOME=/var/lib/medalboard HOME=/tmp
USER medalboard
EXPOSE 8000
ENTRYPOINT ["medalboard"]
CMD ["web", "--host", "0.0.0.0"]
