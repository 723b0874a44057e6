from hypothesis import given

from tests.ingest.fuzzing import check_import, damaged_exports


@given(data=damaged_exports)
def test_any_input_is_imported_or_refused_by_name(db, data):
    check_import(db, data)
