# The grader with its pinned CPU stack. Courses are mounted, never copied in: see docs/container.md.
ARG BASE=python:3.11-slim-bookworm
FROM ${BASE}

RUN apt-get update \
    && apt-get install --yes --no-install-recommends libgomp1 libseccomp2 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 grader \
    && python3 -m venv /opt/autograder
ENV PATH=/opt/autograder/bin:$PATH

ARG PIP_INDEX_URL
ARG PIP_EXTRA_INDEX_URL
ARG PIP_NO_CACHE_DIR=1
# `any` accepts pip's usual torch for Linux, which brings several GB of CUDA libraries.
ARG TORCH=cpu
WORKDIR /tmp/build

COPY constraints.txt ./
RUN pin="$(grep '^torch==' constraints.txt)" \
    && if [ "$TORCH" = cpu ]; then pin="$pin+cpu"; fi \
    && pip install --constraint constraints.txt "$pin" \
    || { echo "$pin could not be installed. Name PyTorch's index of CPU builds with" \
         "--build-arg PIP_EXTRA_INDEX_URL=URL, or pass --build-arg TORCH=any." >&2; exit 1; }

# The libraries have a layer of their own, so that a change to the grader does not install them again.
COPY pyproject.toml ./
RUN python -c "import tomllib; project = tomllib.load(open('pyproject.toml', 'rb'))['project']; \
extras = project['optional-dependencies']; \
print(*project['dependencies'], *extras['course'], *extras['web'], sep='\n')" > requirements.txt \
    && pip install --constraint constraints.txt --requirement requirements.txt

COPY LICENSE README.md ./
COPY autograder autograder
RUN pip install --no-deps . && rm -rf /tmp/build

# A home that any user id can write to, since `--user` is how mounted folders keep their owner.
ENV HOME=/tmp
USER grader
WORKDIR /course
ENTRYPOINT ["autograder"]
CMD ["--help"]
