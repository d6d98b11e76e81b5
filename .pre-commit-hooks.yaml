# Both hooks run the hclrun that is on the PATH.
- id: hclrun-fmt
  name: hclrun fmt
  description: Lays out configuration and variable files in the canonical style.
  language: system
  entry: hclrun fmt --
  files: \.(prov|provvars|tf|tfvars)$

- id: hclrun-validate
  name: hclrun validate
  description: Validates each folder in which a configuration file has changed.
  language: system
  entry: >-
    bash -c 'status=0; for file; do folder=$(dirname -- "$file");
    [[ $seen != *"<$folder>"* ]] || continue; seen+="<$folder>";
    hclrun -chdir="$folder" validate -format=short || { status=1; echo "(in $folder)"; };
    done; exit $status' hclrun-validate
  files: \.(prov|tf|tf\.json)$
  require_serial: true
