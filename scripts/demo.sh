#!/bin/sh
# Writes two sample files into build/demo, and shows what pqfs says about them.
set -eu
PATH=$PWD:$PATH
mkdir -p build/demo
go run ./scripts/sample build/demo
cd build/demo

show() {
	printf '\n$ %s\n' "$1"
	sh -c "$1" || true # diff and check exit with 1 when they find something
}
ask() { printf '\n# %s\n' "$1"; }

page=rowgroups/0/columns/fare/pages/3
if pqfs mount trips.parquet shuffled.parquet mnt; then
	trap 'pqfs unmount mnt' EXIT
	echo '$ pqfs mount trips.parquet shuffled.parquet mnt'
	list='ls mnt/trips.parquet/' trips='cat mnt/trips.parquet/' shuffled='cat mnt/shuffled.parquet/'
	search='grep -rnx needle mnt/trips.parquet/rowgroups'
else
	echo 'Nothing is mounted, so this shows the same tree through pqfs ls and pqfs cat.'
	list='pqfs ls trips.parquet ' trips='pqfs cat trips.parquet ' shuffled='pqfs cat shuffled.parquet '
	search='pqfs cat trips.parquet columns/note/values.csv | grep -n needle'
fi

show "$list"
show "${trips}reports/summary.txt"
show "$list$page"
show "$trips$page/metadata.json"
ask 'Where is a value?'
show "$search"
ask 'Why is it big?'
show "${shuffled}reports/columns.txt | head -n 10"
ask 'How do I make it smaller?'
show "${shuffled}reports/tuning.txt | head -n 12"
ask 'Why is it different?'
show 'pqfs diff trips.parquet shuffled.parquet'
show "${trips}reports/summary.txt > a.txt; ${shuffled}reports/summary.txt | diff a.txt - | grep fare:"
ask 'Are the records the same?'
show 'pqfs diff --data trips.parquet shuffled.parquet'
ask 'Why is it slow?'
show "${trips}where/id=123456/plan.txt | head -n 7"
show "${shuffled}where/id=123456/plan.txt | head -n 12"
ask 'Is it wrong?'
show 'pqfs check trips.parquet'
show 'cp trips.parquet flipped.parquet; printf X | dd of=flipped.parquet bs=1 seek=9000 conv=notrunc 2>/dev/null; pqfs check flipped.parquet'
