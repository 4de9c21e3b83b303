"""Korean for the words that APIs are commonly named with, since identifiers are English wherever an API is made."""

import re

_ENTRIES = """
조회 get|보기 view|보여 show|확인 check|가져 fetch|읽 read|목록 list|리스트 list|다건 list|전체 all|모든 all
상세 details|정보 information|검색 search|찾 find|생성 create|만들 create|추가 add|등록 register|작성 write|발급 issue
발행 issue|수정 update|변경 change|바꾸 change|바꿔 change|편집 edit|갱신 refresh|삭제 delete|지우 delete|지워 delete
제거 remove|취소 cancel|요청 request|신청 request|승인 approve|거절 reject|거부 reject|전송 send|발송 send|보내 send
업로드 upload|다운로드 download|내보내 export|복사 copy|이동 move|저장 save|실행 run|시작 start|중지 stop|종료 close
재시작 restart|계산 calculate|변환 convert|번역 translate|요약 summarize|분석 analyze|비교 compare|검증 validate
추적 track|적용 apply|공유 share|초대 invite|차단 block|복구 restore|보관 archive|병합 merge|배포 deploy|설치 install
연결 connect|정렬 sort|추천 recommend|예약 reservation schedule|구독 subscription|가입 sign up|탈퇴 delete account
로그인 login|로그아웃 logout|인증 authentication verification|권한 permission|역할 role|비밀번호 password|토큰 token
세션 session|계정 account|사용자 user|유저 user|회원 member user|고객 customer|프로필 profile|관리자 admin
직원 employee|조직 organization|그룹 group|회사 company|부서 department|연락처 contact|주소 address|전화 phone
이름 name|설정 settings|상태 status|이력 history|내역 history|통계 statistics|보고서 report|리포트 report
알림 notification|메시지 message|문자 sms|메일 email|채널 channel|채팅 chat|댓글 comment|게시글 post|게시물 post
후기 review|리뷰 review|평점 rating|문의 inquiry|티켓 ticket|태그 tag|상품 product|제품 product|품목 item
카테고리 category|분류 category|재고 inventory stock|가격 price|비용 cost|요금 fee|수수료 fee|금액 amount|수량 quantity
장바구니 cart|주문 order|구매 purchase|판매 sale|결제 payment|환불 refund|반품 return|교환 exchange|배송 shipping
배달 delivery|쿠폰 coupon|할인 discount|포인트 points|즐겨찾기 favorite|영수증 receipt|청구서 invoice
세금 tax|정산 settlement|계약 contract|매장 store|상점 store|카드 card|은행 bank|계좌 bank account|잔액 balance
이체 transfer|송금 transfer|입금 deposit|출금 withdraw|거래 transaction|대출 loan|이자 interest|환율 exchange rate
통화 currency|주식 stock|주가 stock price|보험 insurance|파일 file|폴더 folder|문서 document|이미지 image|사진 photo
영상 video|음악 music|노래 song|영화 movie|도서 book|뉴스 news|기사 article|일정 schedule event
달력 calendar|캘린더 calendar|회의 meeting|이벤트 event|작업 task|할일 task|프로젝트 project|메모 note|날짜 date
시간 time|오늘 today|최근 recent|최신 latest|인기 popular|현재 current|날씨 weather|예보 forecast|위치 location
지도 map|경로 route|거리 distance|도시 city|국가 country|항공 flight|공항 airport|호텔 hotel|숙소 hotel|객실 room
식당 restaurant|맛집 restaurant|병원 hospital|의사 doctor|환자 patient|학생 student|강의 course|차량 vehicle
기기 device|서버 server|서비스 service|노드 node|클러스터 cluster|컨테이너 container|로그 log|저장소 repository
브랜치 branch|커밋 commit|이슈 issue|버전 version|백업 backup|테이블 table|데이터 data|페이지 page|화면 screen
클릭 click|입력 input|브라우저 browser|업데이트 update|프로그램 program|블로그 blog|카탈로그 catalog|메모리 memory
문자열 string
"""
_ENGLISH = dict(entry.split(" ", 1) for entry in re.split(r"[|\n]", _ENTRIES.strip()))
# Longest first, so that 로그인 is not read as 로그. Particles and endings that follow a word do not matter.
_KOREAN = re.compile("|".join(sorted(_ENGLISH, key=len, reverse=True)))


def gloss(text: str) -> str:
    """English for the Korean words of the text that are known here."""
    return "" if text.isascii() else " ".join(_ENGLISH[word] for word in _KOREAN.findall(text))
