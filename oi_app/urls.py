from oi_app.api import documents, governance, memory

urlpatterns = [
    *memory.router.build_urlpatterns(),
    *memory.subresource_router.build_urlpatterns(),
    memory.node_pattern,
    *documents.router.build_urlpatterns(),
    *governance.router.build_urlpatterns(),
    *governance.genome_router.build_urlpatterns(),
]
